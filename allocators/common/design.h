/* design.h - what sets one boundary-tag allocator apart from the others.
 *
 * An allocator is one translation unit, so that all of this folds into its hot path. Its mm.c
 * includes core.h and inspect.h, which define the mm_ functions, and defines everything that is
 * declared here. Including lists.h supplies the index_ functions.
 *
 * A variant is the same mm.c built with one macro set, which the top of that file describes.
 */
#pragma once
#include "block.h"
#include "census.h"

/* Which of the blocks that are large enough a search takes. Among equals, the first that it meets.
 */
enum fit {
    FIT_FIRST,
    FIT_NEXT, /* the first from where the last search ended; not for lists.h */
    FIT_BEST,
    FIT_WORST,
};

/* The order within a free list. */
enum order { ORDER_NEWEST, ORDER_ADDRESS, ORDER_SIZE };

struct design {
    uint32_t prefix_bytes;        /* the heap's size before its first growth; see heap.h */
    uint32_t first_growth_bytes;  /* the free space that mm_init adds */
    uint32_t min_remainder_bytes; /* a fit is split when this much would remain */
    uint32_t high_end_bytes;      /* a block this large takes the high end of its fit; 0: none */
    bool reserves;                /* whether resize() ever sets BLOCK_RESERVED */
    bool defers_merging;          /* whether free leaves merging to index_find() */
    enum fit fit;
    enum order order;
};

static const struct design design;

/* The index finds available blocks. It holds each of them, except while the core is cutting or
 * merging one, and a block's tags do not change while it is in there. */
static inline void index_init(void);
static inline void index_insert(struct block *b);
static inline void index_remove(struct block *b);

/* The block to serve `size` bytes from, left in the index, or NULL. */
static inline struct block *index_find(uint32_t size);

/* NULL when the index holds exactly the `available` blocks, else the rule that is broken. */
static inline const char *index_verify(struct census available);

/* Realloc proper: a used block of at least `size` bytes with the contents of `b`, or NULL with the
 * heap unchanged. */
static inline struct block *resize(struct block *b, uint32_t size);
