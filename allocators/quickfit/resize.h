/* resize.h - realloc for a block that can stay among its neighbours. */
#pragma once
#include "quick.h"

enum {
    RESIZE_SLIDE_DIVISOR = 8, /* a slide gains this fraction of the bytes that it copies */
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

/* Grows `b` into the free space above it, which is large enough. */
static inline void resize_extend(struct block *b, uint32_t size)
{
    struct block *next = block_next(b);
    if (next == heap.top) {
        heap.top = block_at(b, size);
        block_set_size(b, size);
    } else {
        b->tag += space_consume(next, size - block_size(b));
    }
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
    uint32_t distance = below / 2 > resize_recent_bytes ? below - 2 * resize_recent_bytes : 0;
    if (distance <= block_size(b) / RESIZE_SLIDE_DIVISOR)
        distance = 0;
    if (growth > distance && !heap_reserve(growth - distance))
        return NULL;
    return distance ? resize_slide(b, below - distance) : b;
}

/* Whether `b` can reach `size` bytes without moving or growing the heap. */
static inline bool resize_has_room(struct block *b, uint32_t size)
{
    return size <= block_size(b) + resize_free_above(b);
}

/* Returns a place for `b` where it has room, among the same neighbours, or NULL with `b` as it was.
 */
static inline struct block *resize_make_room(struct block *b, uint32_t size)
{
    if (block_next(b) == heap.top)
        return resize_last(b, size);
    if (size <= resize_free_below(b) + block_size(b) + resize_free_above(b))
        return resize_slide(b, 0);
    return NULL;
}

/* The block has room. */
static inline void resize_in_place(struct block *b, uint32_t size)
{
    if (size > block_size(b))
        resize_extend(b, size);
    else
        space_trim(b, size);
}
