/* bins.h - finds a close fit among free blocks, in constant time.
 *
 * A bin is a doubly linked list. Sizes below 256 have a bin each; above that, 16 bins share each
 * power of two. Two levels of bitmap lead to the next bin that has a block.
 *
 * A young heap has too few blocks to be worth the table. It keeps them all in one list.
 *
 * What a bin holds is unpredictable, so the code computes where it could branch.
 */
#pragma once
#include "node.h"

enum {
    BINS_STEP_BITS = 4,
    BINS_EXACT_BITS = 3 + BINS_STEP_BITS,
    BINS_COUNT = (32 - BINS_EXACT_BITS + 1) << BINS_STEP_BITS,
    BINS_WORD_BITS = 32,
};

struct OVERLAY bins_table {
    uint32_t heads[BINS_COUNT];
    uint32_t occupied[BINS_COUNT / BINS_WORD_BITS]; /* a bit for each bin that has a block */
};

static struct {
    struct bins_table *table; /* NULL while the heap is young */
    uint32_t occupied_words;  /* a bit for each word of table->occupied that is not 0 */
    uint32_t ceiling;         /* a search for more than this is not worth making */
} bins;

static inline struct node *bins_node(struct block *b) { return (struct node *)b->payload; }
static inline uint32_t *bins_young_head(void) { return &heap_prefix()->young_head; }

static inline uint32_t bins_index(uint32_t size)
{
    uint32_t power = floor_log2(size | 1u << BINS_EXACT_BITS);
    return ((power - BINS_EXACT_BITS) << BINS_STEP_BITS) + (size >> (power - BINS_STEP_BITS));
}

static inline void bins_init(void)
{
    bins.table = NULL;
    bins.occupied_words = bins.ceiling = 0;
}

static inline void bins_insert(struct block *b)
{
    bins.ceiling = max_u32(bins.ceiling, b->tag);
    if (!bins.table) {
        node_push(bins_young_head(), bins_node(b));
        return;
    }
    uint32_t bin = bins_index(b->tag);
    node_push(&bins.table->heads[bin], bins_node(b));
    bins.table->occupied[bin / BINS_WORD_BITS] |= 1u << bin % BINS_WORD_BITS;
    bins.occupied_words |= 1u << bin / BINS_WORD_BITS;
}

static inline void bins_remove(struct block *b)
{
    node_unlink(*bins_node(b));
    if (!bins.table)
        return;
    uint32_t bin = bins_index(b->tag);
    uint32_t *word = &bins.table->occupied[bin / BINS_WORD_BITS];
    *word &= ~((uint32_t)(bins.table->heads[bin] == 0) << bin % BINS_WORD_BITS);
    bins.occupied_words &= ~((uint32_t)(*word == 0) << bin / BINS_WORD_BITS);
}

/* Moves the young heap's blocks into a zeroed table. */
static inline void bins_adopt(struct bins_table *table)
{
    bins.table = table;
    for (uint32_t at = *bins_young_head(); at;) {
        struct block *b = block_of(heap_at(at));
        at = bins_node(b)->next;
        bins_insert(b);
    }
}

/* The first bin from `bin` upward that has a block, or else bin 0, which never has one. */
static inline uint32_t bins_next_occupied(uint32_t bin)
{
    uint32_t word = bin / BINS_WORD_BITS;
    uint32_t bits = bins.table->occupied[word] >> bin % BINS_WORD_BITS;
    if (bits)
        return bin + lowest_bit(bits);
    uint32_t later = bins.occupied_words & (~1u << word);
    if (!later)
        return 0;
    word = lowest_bit(later);
    return word * BINS_WORD_BITS + lowest_bit(bins.table->occupied[word]);
}

/* Orders candidates by how much they exceed `size`, and keeps their offsets in the low half. The
 * excess of one that is too small wraps around, which puts it behind every fit. */
static inline uint64_t bins_rank(uint32_t at, uint32_t size)
{
    return (uint64_t)(block_of(heap_at(at))->tag - size) << 32 | at;
}

static inline uint64_t bins_better(uint64_t best, uint32_t at, uint32_t size)
{
    uint64_t rank = bins_rank(at, size);
    return rank < best ? rank : best;
}

static inline uint64_t bins_search_young(uint32_t size)
{
    uint64_t best = UINT64_MAX;
    for (uint32_t at = *bins_young_head(); at; at = node_at(at)->next)
        best = bins_better(best, at, size);
    return best;
}

/* Compares two blocks of the size's own bin, which may be too small, and one of the next. */
static inline uint64_t bins_search_table(uint32_t size)
{
    uint32_t bin = bins_index(size);
    uint32_t own = bins.table->heads[bin];
    uint32_t larger = bins.table->heads[bins_next_occupied(bin + 1)];
    return bins_better(bins_better(bins_rank(own, size), node_at(own)->next, size), larger, size);
}

/* A block of at least `size` bytes, left in its bin, or NULL. */
static inline struct block *bins_find(uint32_t size)
{
    uint64_t best = bins.table ? bins_search_table(size) : bins_search_young(size);
    if ((uint32_t)(best >> 32) <= UINT32_MAX - size)
        return block_of(heap_at((uint32_t)best));
    bins.ceiling = size - 1;
    return NULL;
}
