/* aligned.h - blocks whose payload lies on a given boundary. */
#pragma once
#include "space.h"

/* Boundaries are the addresses origin + n * step. */
struct grid {
    uintptr_t origin;
    uint32_t step; /* a power of two */
};

/* How far above `b` an aligned block can start: 0, or enough to leave a free block behind. */
static inline uint32_t aligned_gap(const struct block *b, struct grid grid)
{
    uint32_t gap = (uint32_t)(grid.origin - (uintptr_t)b - BLOCK_HEADER_BYTES) & (grid.step - 1);
    return gap == 0 || gap >= BLOCK_MIN_BYTES ? gap : gap + grid.step;
}

/* A free block with room for an aligned one of `size` bytes, or NULL. The closest fit comes first,
 * since it may be the hole that another aligned block left. */
static inline struct block *aligned_find(uint32_t size, struct grid grid)
{
    struct block *fit = space_find(size);
    if (!fit || fit->tag - size >= aligned_gap(fit, grid))
        return fit;
    return space_find(size + grid.step + BLOCK_ALIGN);
}

/* Cuts an aligned block from what aligned_find() returned; NULL stands for the top. Returns NULL
 * when the heap is full. */
static inline struct block *aligned_cut(struct block *fit, uint32_t size, struct grid grid)
{
    uint32_t gap = aligned_gap(fit ? fit : heap.top, grid);
    struct block *lower = space_take(fit, gap + size);
    if (!lower || gap == 0)
        return lower;
    struct block *b = space_split(lower, gap);
    space_release(lower);
    return b;
}
