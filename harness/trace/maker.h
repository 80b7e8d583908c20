/* maker.h - what the generator's patterns are made with. Private to the generator. */
#pragma once
#include "trace/trace.h"
#include "util/random.h"

struct maker {
    struct trace_builder *builder;
    uint64_t random, next_id;
    GArray *kept; /* ids that the pattern holds on to; what is left there is freed at the end */
    GError *error;
};

static inline void emit(struct maker *maker, enum op_kind kind, uint64_t id, uint64_t size)
{
    if (!maker->error)
        trace_builder_add(maker->builder, (struct request){.kind = kind, .id = id, .size = size}, 0,
                          &maker->error);
}

static inline uint64_t allocate(struct maker *maker, uint64_t size)
{
    emit(maker, OP_MALLOC, maker->next_id, size);
    return maker->next_id++;
}

static inline void release(struct maker *maker, uint64_t id) { emit(maker, OP_FREE, id, 0); }

static inline void keep(struct maker *maker, uint64_t size)
{
    uint64_t id = allocate(maker, size);
    g_array_append_val(maker->kept, id);
}

static inline uint64_t pick(struct maker *maker, uint64_t low, uint64_t high)
{
    return random_between(&maker->random, low, high);
}

static inline bool chance(struct maker *maker, uint64_t percent)
{
    return pick(maker, 0, 99) < percent;
}

/* Every power of two in the range is about as likely as any other. */
static inline uint64_t pick_size(struct maker *maker, uint64_t low, uint64_t high)
{
    uint64_t bits = pick(maker, g_bit_storage(low), g_bit_storage(high));
    return pick(maker, MAX(low, UINT64_C(1) << (bits - 1)), MIN(high, (UINT64_C(1) << bits) - 1));
}

/* The patterns of format 2. Each takes its parameters' values, and ends in thread 0. */
void make_pool(struct maker *maker, const uint64_t *value);
void make_pipeline(struct maker *maker, const uint64_t *value);
