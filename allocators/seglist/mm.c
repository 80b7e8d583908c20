/* seglist - twelve free lists by size, with their heads in the heap; first fit from the request's
 * class upward. */
#include "../common/core.h"
#include "../common/inspect.h"
#include "../common/lists.h"

enum { LIST_COUNT = 12 };

static const struct design design = {
    .prefix_bytes = 16 + LIST_COUNT * sizeof(uint32_t),
    .first_growth_bytes = BLOCK_MIN_BYTES + HEAP_MIN_GROWTH_BYTES,
    .min_remainder_bytes = BLOCK_MIN_BYTES,
};

static inline uint32_t lists_count(void) { return LIST_COUNT; }
static inline uint32_t *lists_heads(void) { return heap_tables(); }

/* List i holds sizes up to 16 << i. */
static inline uint32_t lists_class(uint32_t size) { return lists_clamp(floor_log2(size - 1) - 3); }

static inline struct block *resize(struct block *b, uint32_t size) { return core_move(b, size); }
