/* explicit - one doubly linked list of free blocks, newest first; first fit. */
#include "../common/core.h"
#include "../common/inspect.h"
#include "../common/lists.h"

#ifndef FIT /* -best and -worst */
#define FIT FIT_FIRST
#endif
#ifndef ORDER /* -addr */
#define ORDER ORDER_NEWEST
#endif

static const struct design design = {
    .prefix_bytes = BLOCK_MIN_BYTES + BLOCK_ALIGN,
    .first_growth_bytes = HEAP_MIN_GROWTH_BYTES,
    .min_remainder_bytes = BLOCK_MIN_BYTES,
    .fit = FIT,
    .order = ORDER,
};

static inline uint32_t lists_count(void) { return 1; }
static inline uint32_t *lists_heads(void) { return heap_tables(); }

static inline uint32_t lists_class(uint32_t size)
{
    (void)size;
    return 0;
}

static inline struct block *resize(struct block *b, uint32_t size) { return core_move(b, size); }
