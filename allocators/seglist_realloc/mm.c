/* seglist_realloc - sixteen free lists by size, and a realloc that avoids moving.
 *
 * Large blocks take the high end of a fit and small ones the low end, which keeps the two apart so
 * that freed large blocks merge. Realloc adds a buffer to the request, grows in place when it can,
 * and reserves the next block when little of the buffer is left.
 */
#include "../common/core.h"
#include "../common/inspect.h"
#include "../common/lists.h"

#ifndef ORDER /* -addr and -sorted */
#define ORDER ORDER_NEWEST
#endif
#ifndef BUFFER_BYTES /* -nobuffer */
#define BUFFER_BYTES 128
#endif
#ifndef RESERVES /* -notag */
#define RESERVES true
#endif
#ifndef HIGH_END_BYTES /* -lowsplit */
#define HIGH_END_BYTES 100
#endif
#ifndef GROWS_DOWN /* -prev */
#define GROWS_DOWN false
#endif

enum {
    LIST_COUNT = 16,
    LOW_SLACK_BYTES = 256, /* a block with less than this beyond its target reserves the next */
};

static const struct design design = {
    .prefix_bytes = 16,
    .first_growth_bytes = 64,
    .min_remainder_bytes = BLOCK_MIN_BYTES + BLOCK_ALIGN,
    .high_end_bytes = HIGH_END_BYTES,
    .reserves = RESERVES,
    .order = ORDER,
};

static uint32_t heads[LIST_COUNT];

static inline uint32_t lists_count(void) { return LIST_COUNT; }
static inline uint32_t *lists_heads(void) { return heads; }
static inline uint32_t lists_class(uint32_t size) { return lists_clamp(floor_log2(size)); }

/* The first live block above `b`, or the end marker. */
static struct block *next_used(struct block *b)
{
    do
        b = block_next(b);
    while (!block_is_used(b));
    return b;
}

/* Gives `b` all the free space above it, and new heap if that is too little and ends the heap.
 * False, with nothing changed, when `b` cannot reach `target` so. */
static bool grow_in_place(struct block *b, uint32_t target)
{
    struct block *limit = next_used(b);
    uint32_t reach = heap_offset(limit) - heap_offset(b);
    if (reach < target) {
        uint32_t growth = heap_growth_for(target - reach);
        if (!heap_ends_at(limit) || !heap_extend(growth))
            return false;
        reach += growth;
    }
    core_merge_up(b); /* stops at `limit`, whose tag is intact even if the heap grew */
    block_write(b, reach, block_flags(b));
    return true;
}

/* Slides `b` to the start of the free block below and gives it the free space on both sides. NULL,
 * with nothing changed, when that would not reach `target`. */
static struct block *grow_down(struct block *b, uint32_t target)
{
    bool below_is_available = !(*block_tag_below(b) & BLOCK_FLAGS);
    if (!below_is_available || heap_offset(next_used(b)) - heap_offset(block_prev(b)) < target)
        return NULL;
    struct span span = core_merge_down(core_merge_up(b));
    memmove(span.start->payload, b->payload, block_size(b) - BLOCK_TAG_BYTES);
    block_write(span.start, span.size, BLOCK_USED);
    return span.start;
}

/* A reserved free block leaves the index, so that searches never have to skip one. */
static void reserve(struct block *b)
{
    if (heap_ends_at(b))
        return;
    if (block_is_available(b))
        index_remove(b);
    block_write(b, block_size(b), block_flags(b) | BLOCK_RESERVED);
}

static inline struct block *resize(struct block *b, uint32_t size)
{
    uint32_t target = size + BUFFER_BYTES;
    if (block_size(b) < target && !grow_in_place(b, target)) {
        struct block *slid = GROWS_DOWN ? grow_down(b, target) : NULL;
        b = slid ? slid : core_move(b, target);
    }
    if (b && design.reserves && block_size(b) - target < LOW_SLACK_BYTES)
        reserve(block_next(b));
    return b;
}
