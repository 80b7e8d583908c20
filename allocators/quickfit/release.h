/* release.h - hands the pages of large holes back to the system, where memlib can do that.
 *
 * A page that is used again costs a fault, so each rule has a bound that a loop cannot renew: the
 * heap's growth pays for some, and the others need a hole twice as large each time. None of this
 * changes where a block goes.
 */
#pragma once
#include "space.h"

/* A course's memlib lacks it, and its address is then NULL. */
__attribute__((weak)) bool mem_release(void *start, size_t length);

enum {
    RELEASE_LARGE_BYTES = 128 << 10, /* a smaller request or block sets nothing off */
    RELEASE_HOLE_BYTES = 64 << 10,   /* a smaller hole is not worth a system call */
    RELEASE_PER_GROWTH = 2,          /* bytes of holes for each byte that the heap grows */
    RELEASE_COPY_BYTES = 256 << 10,
    RELEASE_ZERO_BYTES = 32 << 20, /* a calloc this large is seldom written whole */
};

/* The least hole that a free hands back at once. */
static uint32_t release_floor;

static inline void release_init(void) { release_floor = RELEASE_LARGE_BYTES; }

/* Whether the range is now all zeros. */
OUT_OF_LINE static bool release_range(void *start, size_t bytes)
{
    return mem_release && mem_release(start, bytes);
}

/* Its tags and links stay. Returns its size. */
static inline uint32_t release_hole(struct block *b)
{
    release_range(bins_node(b) + 1, b->tag - BLOCK_MIN_BYTES);
    return b->tag;
}

/* The heap is about to grow for a block that fits no hole. The largest holes go first. */
OUT_OF_LINE_RARE static void release_for_growth(uint32_t growth)
{
    int64_t budget = (int64_t)growth * RELEASE_PER_GROWTH;
    if (space.open && space.open->tag >= RELEASE_HOLE_BYTES)
        budget -= release_hole(space.open);
    const uint32_t *heads = bins.table ? bins.table->heads : bins_young_head();
    uint32_t lowest = bins.table ? bins_index(RELEASE_HOLE_BYTES) : 0;
    for (uint32_t bin = bins.table ? bins_index(bins.ceiling) + 1 : 1; bin-- > lowest;)
        for (uint32_t at = heads[bin]; at && budget > 0; at = node_at(at)->next)
            if (block_of(heap_at(at))->tag >= RELEASE_HOLE_BYTES)
                budget -= release_hole(block_of(heap_at(at)));
}

/* Frees a large block, whose space then lies in the open block or the top. */
OUT_OF_LINE_RARE static void release_block(struct block *b)
{
    bool joins_top = block_next(b) == heap.top;
    space_release(b);
    uint32_t bytes = joins_top ? heap_top_bytes() : space.open->tag;
    if (bytes < release_floor)
        return;
    release_floor = 2 * min_u32(bytes, INT_MAX);
    if (joins_top)
        release_range(heap.top, bytes);
    else
        release_hole(space.open);
}

/* Copies a payload that is about to be freed, so that the two are never both whole in memory. */
OUT_OF_LINE_RARE static void release_while_copying(char *to, char *from, uint32_t bytes)
{
    for (uint32_t done = 0, step; done < bytes; done += step) {
        step = min_u32(bytes - done, RELEASE_COPY_BYTES -
                                         (uint32_t)((uintptr_t)(from + done) % RELEASE_COPY_BYTES));
        memcpy(to + done, from + done, step);
        release_range(from + done, step);
    }
}

/* Zeroes a payload. What lies above `old_end` is new to the heap, and is best left untouched. */
static inline void release_zero(char *payload, size_t bytes, const char *old_end)
{
    size_t used =
        bytes >= RELEASE_ZERO_BYTES || payload > old_end ? 0 : (size_t)(old_end - payload);
    bool is_lazy =
        used + RELEASE_LARGE_BYTES <= bytes && release_range(payload + used, bytes - used);
    memset(payload, 0, is_lazy ? used : bytes);
}
