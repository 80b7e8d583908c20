/* refill.h - new cells for an empty quick list, in batches that grow with the class's demand.
 *
 * A batch keeps blocks of one size together, so that they merge into large holes when they die.
 */
#pragma once
#include "quick.h"

enum {
    REFILL_RUN_DIVISOR = 2,      /* a new run adds this fraction to its class */
    REFILL_BATCH_DIVISOR = 16,   /* a batch of blocks adds this one */
    REFILL_DOUBLING_BYTES = 512, /* or, up to this size, as much again */
    REFILL_BATCH_MAX_BYTES = 4096,
};

/* The length of the class's next run, or 0 while blocks with headers would take less room. */
static inline uint32_t refill_run_pages(uint32_t size_class)
{
    if (size_class > RUN_MAX_CLASS)
        return 0;
    uint32_t bytes = quick.table->demand[size_class] * class_bytes(size_class) / REFILL_RUN_DIVISOR;
    uint32_t count = min_u32(bytes / PAGE_BYTES, RUN_MAX_PAGES);
    if (count == 0)
        return 0;
    uint32_t bytes_as_blocks = runs_capacity(size_class, count) * quick_block_size(size_class);
    return bytes_as_blocks > count * PAGE_BYTES ? count : 0;
}

/* How many blocks the class's next batch has, in `room` bytes at most. A small class doubles, so
 * that even its first blocks lie together; a large one adds a fraction. */
static inline uint32_t refill_batch_count(uint32_t size_class, uint32_t room)
{
    uint32_t size = quick_block_size(size_class);
    uint32_t demand = quick.table->demand[size_class] * size;
    uint32_t bytes =
        size + max_u32(min_u32(demand, REFILL_DOUBLING_BYTES), demand / REFILL_BATCH_DIVISOR);
    return min_u32(bytes, min_u32(room, REFILL_BATCH_MAX_BYTES)) / size;
}

/* Cuts neighbouring blocks from `fit`, or from the top if that is NULL. */
static inline struct chain refill_cut_batch(struct block *fit, uint32_t size_class)
{
    uint32_t size = quick_block_size(size_class);
    uint32_t count = refill_batch_count(size_class, fit ? fit->tag : UINT32_MAX);
    struct block *b = space_take(fit, count * size);
    if (!b)
        return (struct chain){0};
    uint32_t first = heap_offset(b->payload);
    for (uint32_t i = 1; i < count; i++)
        b = space_split(b, size);
    return chain_make(first, count, size);
}

/* New cells that need no more heap, if there are any. */
static inline struct chain refill_recycle(uint32_t size_class)
{
    struct chain spares = runs_take_spares(&quick.table->runs, size_class);
    if (spares.count)
        return spares;
    uint32_t page_count = refill_run_pages(size_class);
    struct block *fit = page_count ? aligned_find(page_count * PAGE_BYTES, runs_grid()) : NULL;
    if (fit)
        return runs_create(fit, size_class, page_count);
    fit = space_find(quick_block_size(size_class));
    return fit ? refill_cut_batch(fit, size_class) : (struct chain){0};
}

/* Fills an empty list. False when the heap is full. */
static inline bool refill_list(uint32_t size_class)
{
    struct chain cells = refill_recycle(size_class);
    if (!cells.count && quick_flush_is_due(REFILL_BATCH_MAX_BYTES)) {
        quick_flush();
        cells = refill_recycle(size_class);
    }
    if (!cells.count) {
        uint32_t page_count = refill_run_pages(size_class);
        cells = page_count ? runs_create(NULL, size_class, page_count)
                           : refill_cut_batch(NULL, size_class);
    }
    quick.table->heads[size_class] = cells.first;
    quick.table->demand[size_class] += cells.count;
    return cells.count > 0;
}
