/* resize.h - realloc for a block that can stay among its neighbours. */
#pragma once
#include "quick.h"

enum {
    RESIZE_SLIDE_DIVISOR = 8, /* a slide gains at least this fraction of the bytes that it copies */
    RESIZE_KEPT_BLOCKS = 3,   /* and leaves room for this many blocks like the most recent */
};

/* The size of the block that malloc cut last. */
static uint32_t resize_recent_bytes;

static inline uint32_t resize_free_below(struct block *b)
{
    return b->tag & BLOCK_ABOVE_FREE ? *block_tag_below(b) : 0;
}

static inline uint32_t resize_free_above(struct block *b)
{
    struct block *next = block_next(b);
    if (next == heap.top)
        return heap_top_bytes();
    return block_is_used(next) ? 0 : next->tag;
}

/* Moves `b` down into the free block below, of which `kept` bytes stay free: 0, or a block's worth.
 * The block ends where it did. */
static inline struct block *resize_slide(struct block *b, uint32_t kept)
{
    uint32_t size = block_size(b);
    uint32_t distance = resize_free_below(b) - kept;
    struct block *below = block_prev(b);
    struct block *slid = block_at(below, kept);
    space_claim(below);
    memmove(slid->payload, b->payload, size - BLOCK_HEADER_BYTES);
    slid->tag = (size + distance) | BLOCK_USED | (kept ? BLOCK_ABOVE_FREE : 0);
    if (kept)
        space_open(below, kept);
    return slid;
}

/* Makes room for the heap's last block to reach `size` bytes, and returns its place, or NULL with
 * the block as it was.
 *
 * The block slides down when that is worth the copy. Room stays below it for the program's other
 * requests: one that landed above it would force it to move, and so double the heap. */
static inline struct block *resize_last(struct block *b, uint32_t size)
{
    uint32_t growth = size - block_size(b);
    if (quick_flush_is_due(growth))
        quick_flush();
    uint32_t below = resize_free_below(b);
    uint64_t kept = (uint64_t)RESIZE_KEPT_BLOCKS * resize_recent_bytes;
    uint32_t distance = below > kept ? below - (uint32_t)kept : 0;
    if (distance <= block_size(b) / RESIZE_SLIDE_DIVISOR)
        distance = 0;
    if (growth > distance && !heap_reserve(growth - distance))
        return NULL;
    return distance ? resize_slide(b, below - distance) : b;
}

/* The cases that involve no other block: `b` has the right size, or the top makes up for it. */
static inline bool resize_at_once(struct block *b, uint32_t size)
{
    if (block_next(b) != heap.top)
        return block_size(b) - size < BLOCK_MIN_BYTES;
    if (size > block_size(b) + heap_top_bytes())
        return false;
    heap.top = block_at(b, size);
    block_set_size(b, size);
    return true;
}

/* Resizes `b` within the free space on either side, or with the heap if it is the last block.
 * Returns its place, or NULL with `b` as it was. */
static inline struct block *resize_nearby(struct block *b, uint32_t size)
{
    uint32_t reach = block_size(b) + resize_free_above(b);
    if (size > reach && block_next(b) == heap.top)
        b = resize_last(b, size);
    else if (size > reach)
        b = size <= reach + resize_free_below(b) ? resize_slide(b, 0) : NULL;
    if (!b || resize_at_once(b, size))
        return b;
    if (size < block_size(b))
        space_release(space_split(b, size));
    else
        b->tag += space_consume(block_next(b), size - block_size(b));
    return b;
}
