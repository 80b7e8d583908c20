/* space.h - cuts used blocks from free space by best fit, and merges them back.
 *
 * The free block that changed last, the "open" one, stays out of the bins. Programs tend to
 * allocate and free neighbours in a row, and such a series then touches no list at all.
 */
#pragma once
#include <string.h>

#include "bins.h"

static struct {
    struct block *open; /* or NULL */
    uint32_t used_count;
} space;

static inline void space_init(void)
{
    bins_init();
    space.open = NULL;
    space.used_count = 0;
}

/* Takes a free block out of the search, before its tags change. */
static inline void space_claim(struct block *b)
{
    if (b == space.open)
        space.open = NULL;
    else
        bins_remove(b);
}

/* Tags a free block and makes it the open one. The next block's flag is the caller's concern. */
static inline void space_open(struct block *b, uint32_t size)
{
    block_write(b, size, BLOCK_FREE);
    if (space.open)
        bins_insert(space.open);
    space.open = b;
}

/* Whether the bins might hold a closer fit than the open block. */
static inline bool space_must_search(uint32_t size)
{
    return size <= bins.ceiling && !(space.open && space.open->tag == size);
}

/* The closest fit, or NULL. The top is left for last, so that it stays in one piece. */
static inline struct block *space_find(uint32_t size)
{
    struct block *open = space.open;
    struct block *fit = space_must_search(size) ? bins_find(size) : NULL;
    if (open && open->tag >= size && (!fit || open->tag <= fit->tag))
        return open;
    return fit;
}

/* Removes `bytes` from the low end of a free block, or all of it if too little would remain.
 * Returns how much that was. */
static inline uint32_t space_consume(struct block *b, uint32_t bytes)
{
    uint32_t size = b->tag;
    space_claim(b);
    if (size - bytes < BLOCK_MIN_BYTES) {
        block_at(b, size)->tag &= ~(uint32_t)BLOCK_ABOVE_FREE;
        return size;
    }
    space_open(block_at(b, bytes), size - bytes);
    return bytes;
}

/* Cuts a used block of at least `size` bytes from the low end of a free block. */
static inline struct block *space_cut(struct block *fit, uint32_t size)
{
    fit->tag = space_consume(fit, size) | BLOCK_USED;
    space.used_count++;
    return fit;
}

/* Cuts a used block from the top, which is large enough. */
static inline struct block *space_cut_top(uint32_t size)
{
    struct block *b = heap.top;
    heap.top = block_at(b, size);
    b->tag = size | BLOCK_USED;
    space.used_count++;
    return b;
}

/* Cuts a used block from `fit` or, if that is NULL, from the top, which grows as needed. Returns
 * NULL when the heap is full. */
static inline struct block *space_take(struct block *fit, uint32_t size)
{
    if (fit)
        return space_cut(fit, size);
    return heap_reserve(size) ? space_cut_top(size) : NULL;
}

static inline struct block *space_allocate(uint32_t size)
{
    return space_take(space_find(size), size);
}

static inline void space_release(struct block *b)
{
    uint32_t size = block_size(b);
    struct block *next = block_at(b, size);
    space.used_count--;
    if (b->tag & BLOCK_ABOVE_FREE) {
        size += *block_tag_below(b);
        b = block_prev(b);
        space_claim(b);
    }
    if (next == heap.top) {
        heap.top = b;
        return;
    }
    if (block_is_used(next)) {
        next->tag |= BLOCK_ABOVE_FREE;
    } else {
        size += next->tag;
        space_claim(next);
    }
    space_open(b, size);
}

/* Divides a used block in two, `size` bytes from its start, and returns the upper part. */
static inline struct block *space_split(struct block *b, uint32_t size)
{
    struct block *upper = block_at(b, size);
    upper->tag = (block_size(b) - size) | BLOCK_USED;
    block_set_size(b, size);
    space.used_count++;
    return upper;
}

/* A zeroed block for the allocator's own use, or NULL. */
static inline void *space_allocate_table(uint32_t bytes)
{
    struct block *b = space_allocate(heap_block_size(bytes));
    if (!b)
        return NULL;
    b->tag |= BLOCK_TABLE;
    return memset(b->payload, 0, bytes);
}
