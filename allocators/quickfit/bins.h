/* bins.h - finds a close fit among free blocks, in constant time.
 *
 * A bin is a doubly linked list. Sizes below 256 have a bin each; above that, 16 bins share each
 * power of two. Two levels of bitmap lead to the next bin that has a block.
 *
 * A young heap has too few blocks to be worth the table. It keeps them all in one list, whose head
 * is the heap's first word.
 */
#pragma once
#include "../common/bits.h"
#include "heap.h"

enum {
    BINS_STEP_BITS = 4,
    BINS_EXACT_BITS = 3 + BINS_STEP_BITS,
    BINS_COUNT = (32 - BINS_EXACT_BITS + 1) << BINS_STEP_BITS,
    BINS_WORD_BITS = 32,
    BINS_PROBES = 4, /* how many blocks of a bin a search compares */
};

/* A member of a doubly linked list whose head is a word of the heap. */
struct OVERLAY node {
    uint32_t next;
    uint32_t link; /* the offset of the word that points here: the head, or another's `next` */
};

struct OVERLAY bins_table {
    uint32_t heads[BINS_COUNT];
    uint32_t occupied[BINS_COUNT / BINS_WORD_BITS]; /* a bit for each bin that has a block */
};

static struct {
    struct bins_table *table; /* NULL while the heap is young */
    uint32_t occupied_words;  /* a bit for each word of table->occupied that is not 0 */
} bins;

static inline void node_push(uint32_t *head, struct node *node)
{
    uint32_t next = *head;
    *node = (struct node){next, heap_offset(head)};
    *head = heap_offset(node);
    if (next)
        ((struct node *)heap_at(next))->link = heap_offset(node);
}

static inline void node_unlink(struct node node)
{
    *(uint32_t *)heap_at(node.link) = node.next;
    if (node.next)
        ((struct node *)heap_at(node.next))->link = node.link;
}

static inline struct node *bins_node(struct block *b) { return (struct node *)b->payload; }
static inline uint32_t *bins_young_head(void) { return heap_at(0); }

static inline uint32_t bins_index(uint32_t size)
{
    uint32_t power = floor_log2(size | 1u << BINS_EXACT_BITS);
    return ((power - BINS_EXACT_BITS) << BINS_STEP_BITS) + (size >> (power - BINS_STEP_BITS));
}

static inline void bins_init(void)
{
    bins.table = NULL;
    bins.occupied_words = 0;
    *bins_young_head() = 0;
}

static inline void bins_insert(struct block *b)
{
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
    struct node node = *bins_node(b);
    node_unlink(node);
    uintptr_t bin = ((uintptr_t)heap_at(node.link) - (uintptr_t)bins.table) / sizeof(uint32_t);
    if (node.next || !bins.table || bin >= BINS_COUNT)
        return;
    uint32_t *word = &bins.table->occupied[bin / BINS_WORD_BITS];
    *word &= ~(1u << bin % BINS_WORD_BITS);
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
    *bins_young_head() = 0;
}

/* The first bin from `bin` upward that has a block, or 0. */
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

/* The smallest fit among a list's first `probes` blocks, or NULL. */
static inline struct block *bins_search(uint32_t at, uint32_t size, uint32_t probes)
{
    struct block *best = NULL;
    uint32_t least_excess = UINT32_MAX - size; /* a block that is too small wraps to above this */
    for (; at && probes && least_excess; probes--) {
        struct block *b = block_of(heap_at(at));
        if (b->tag - size < least_excess) {
            least_excess = b->tag - size;
            best = b;
        }
        at = bins_node(b)->next;
    }
    return best;
}

/* A block of at least `size` bytes, left in its bin, or NULL. */
static inline struct block *bins_find(uint32_t size)
{
    if (!bins.table)
        return bins_search(*bins_young_head(), size, UINT32_MAX);
    /* This takes two turns at most: only the request's own bin has blocks that are too small. */
    for (uint32_t bin = bins_index(size); (bin = bins_next_occupied(bin)); bin++) {
        struct block *fit = bins_search(bins.table->heads[bin], size, BINS_PROBES);
        if (fit)
            return fit;
    }
    return NULL;
}
