/* core.h - mm.h for boundary-tagged blocks: splitting, merging and growth, as design.h directs.
 *
 * Unless the design defers it, free neighbours merge at once, except that a reserved block does not
 * absorb one freed above it. A reserved block follows a live one, so at most two free blocks ever
 * touch.
 */
#pragma once
#include <string.h>

#include "heap.h"
#include "mm.h"

/* Space that is in no index and whose tags are yet to be written. */
struct span {
    struct block *start;
    uint32_t size;
};

static inline bool core_is_reserved(const struct block *b)
{
    return design.reserves && (b->tag & BLOCK_RESERVED);
}

static inline void core_make_available(struct span span)
{
    block_write(span.start, span.size, BLOCK_FREE);
    index_insert(span.start);
}

/* Adds the block below, if it is available. */
static inline struct span core_merge_down(struct span span)
{
    uint32_t below = *block_tag_below(span.start);
    if (below & BLOCK_FLAGS)
        return span;
    struct block *prev = block_prev(span.start);
    index_remove(prev);
    return (struct span){prev, span.size + below};
}

/* Ends the reservation that live block `b` holds, if any, and returns `b` together with all the
 * free space up to the next live block. */
static inline struct span core_merge_up(struct block *b)
{
    uint32_t size = block_size(b);
    struct block *next = block_at(b, size);
    if (core_is_reserved(next)) {
        if (block_is_used(next)) {
            block_write(next, block_size(next), BLOCK_USED);
        } else {
            size += block_size(next);
            next = block_next(next);
        }
    }
    if (!block_is_used(next)) {
        size += next->tag;
        index_remove(next);
    }
    return (struct span){b, size};
}

static inline void core_release(struct block *b)
{
    if (design.defers_merging) {
        core_make_available((struct span){b, block_size(b)});
        return;
    }
    struct span span = core_merge_up(b);
    if (core_is_reserved(b))
        block_write(b, span.size, BLOCK_RESERVED);
    else
        core_make_available(core_merge_down(span));
}

/* Cuts a used block of at least `size` bytes from `fit`. */
static inline struct block *core_place(struct span fit, uint32_t size)
{
    struct block *b = fit.start;
    uint32_t remainder = fit.size - size;
    if (remainder < design.min_remainder_bytes) {
        size = fit.size;
    } else if (design.high_end_bytes && size >= design.high_end_bytes) {
        b = block_at(fit.start, remainder);
        core_make_available((struct span){fit.start, remainder});
    } else {
        core_make_available((struct span){block_at(b, size), remainder});
    }
    block_write(b, size, BLOCK_USED);
    return b;
}

/* Out of line, so that the common case calls nothing and saves few registers. */
__attribute__((noinline)) static struct block *core_allocate_by_growing(uint32_t size)
{
    uint32_t growth = heap_growth_for(size);
    struct block *space = heap_extend(growth);
    return space ? core_place(core_merge_down((struct span){space, growth}), size) : NULL;
}

static inline struct block *core_allocate(uint32_t size)
{
    struct block *fit = index_find(size);
    if (!fit)
        return core_allocate_by_growing(size);
    struct span span = {fit, fit->tag};
    index_remove(fit);
    return core_place(span, size);
}

/* A resize() that allocates, copies and frees. */
static inline struct block *core_move(struct block *b, uint32_t size)
{
    struct block *moved = core_allocate(size);
    if (!moved)
        return NULL;
    uint32_t kept = block_size(b) < size ? block_size(b) : size;
    memcpy(moved->payload, b->payload, kept - BLOCK_TAG_BYTES);
    core_release(b);
    return moved;
}

int mm_init(void)
{
    if (!heap_init())
        return -1;
    index_init();
    struct block *space = heap_extend(design.first_growth_bytes);
    if (!space)
        return -1;
    core_make_available((struct span){space, design.first_growth_bytes});
    return 0;
}

__attribute__((flatten)) void *mm_malloc(size_t size)
{
    struct block *b = block_can_hold(size) ? core_allocate(block_size_for(size)) : NULL;
    return b ? b->payload : NULL;
}

__attribute__((flatten)) void mm_free(void *payload)
{
    if (payload)
        core_release(block_of(payload));
}

void *mm_realloc(void *payload, size_t size)
{
    if (!payload)
        return mm_malloc(size);
    if (size == 0)
        mm_free(payload);
    struct block *b = block_can_hold(size) ? resize(block_of(payload), block_size_for(size)) : NULL;
    return b ? b->payload : NULL;
}
