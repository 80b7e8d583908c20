/* implicit - no free list: a search walks every block from the start and takes the first fit. */
#include "../common/core.h"
#include "../common/fit.h"
#include "../common/inspect.h"

#ifndef FIT /* -next and -best */
#define FIT FIT_FIRST
#endif
#ifndef DEFERS_MERGING /* -deferred */
#define DEFERS_MERGING false
#endif

static const struct design design = {
    .prefix_bytes = 16,
    .first_growth_bytes = HEAP_MIN_GROWTH_BYTES,
    .min_remainder_bytes = BLOCK_MIN_BYTES,
    .defers_merging = DEFERS_MERGING,
    .fit = FIT,
};

/* Where a search starts: the first block or, under next fit, the one that the last search took. */
static struct block *rover;

/* The tags are the whole index, so only the rover needs any upkeep. */
static inline void index_init(void) { rover = heap_first(); }
static inline void index_remove(struct block *b) { (void)b; }

static inline void index_insert(struct block *b)
{
    if (design.fit == FIT_NEXT && b < rover && rover < block_next(b))
        rover = b;
}

static inline const char *index_verify(struct census available)
{
    (void)available;
    for (struct block *b = heap_first(); !heap_ends_at(b); b = block_next(b))
        if (b == rover)
            return NULL;
    return "the search does not start at a block";
}

static inline struct block *search(struct block *from, const struct block *limit, uint32_t size)
{
    struct block *fit = NULL;
    for (struct block *b = from; b != limit; b = block_next(b))
        if (!block_is_used(b) && fit_consider(&fit, b, size))
            break;
    return fit;
}

static inline void merge_all(void)
{
    for (struct block *b = heap_first(); !heap_ends_at(b); b = block_next(b))
        while (!block_is_used(b) && !block_is_used(block_next(b)))
            core_make_available(core_merge_up(b));
}

static inline struct block *index_find(uint32_t size)
{
    struct block *fit = search(rover, heap_end(), size);
    if (!fit && design.fit == FIT_NEXT)
        fit = search(heap_first(), rover, size);
    if (!fit && design.defers_merging) {
        merge_all();
        fit = search(heap_first(), heap_end(), size);
    }
    if (fit && design.fit == FIT_NEXT)
        rover = fit;
    return fit;
}

static inline struct block *resize(struct block *b, uint32_t size) { return core_move(b, size); }
