/* implicit - no free list: a search walks every block from the start and takes the first fit. */
#include "../common/core.h"
#include "../common/inspect.h"

static const struct design design = {
    .prefix_bytes = 16,
    .first_growth_bytes = HEAP_MIN_GROWTH_BYTES,
    .min_remainder_bytes = BLOCK_MIN_BYTES,
};

/* The tags are the whole index, so there is nothing to maintain or to check. */
static inline void index_init(void) {}
static inline void index_insert(struct block *b) { (void)b; }
static inline void index_remove(struct block *b) { (void)b; }

static inline const char *index_verify(struct census available)
{
    (void)available;
    return NULL;
}

static inline struct block *index_find(uint32_t size)
{
    for (struct block *b = heap_first(); !heap_ends_at(b); b = block_next(b))
        if (!block_is_used(b) && block_size(b) >= size)
            return b;
    return NULL;
}

static inline struct block *resize(struct block *b, uint32_t size) { return core_move(b, size); }
