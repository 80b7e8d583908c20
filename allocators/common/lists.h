/* lists.h - an index of doubly linked lists, one per size class.
 *
 *   | tag | next | prev | ... | tag |
 *
 * Links are heap offsets, and a `next` of 0 ends a list. The first block's `prev` is the number of
 * its list, which is below every offset, so removal never has to work out a class.
 */
#pragma once
#include "bits.h"
#include "fit.h"
#include "inspect.h"

enum { LISTS_MAX = 16 };

/* The allocator defines these three. A larger size never belongs to an earlier list. */
static inline uint32_t lists_count(void);
static inline uint32_t *lists_heads(void);
static inline uint32_t lists_class(uint32_t size);

/* Bit i is set while list i has a block. A single list does without. */
static uint32_t lists_occupied;

static inline uint32_t *link_next(struct block *b) { return (uint32_t *)b->payload; }
static inline uint32_t *link_prev(struct block *b) { return (uint32_t *)b->payload + 1; }

/* The list for a size class; the last list takes all the classes from its own upward. */
static inline uint32_t lists_clamp(uint32_t size_class)
{
    return size_class < lists_count() ? size_class : lists_count() - 1;
}

/* Notes that a list has gained its first block or lost its last. */
static inline void lists_toggle(uint32_t list)
{
    if (lists_count() > 1)
        lists_occupied ^= 1u << list;
}

/* The fit within one list, or NULL. */
static inline struct block *lists_search(uint32_t list, uint32_t size)
{
    struct block *fit = NULL;
    for (uint32_t at = lists_heads()[list]; at; at = *link_next(heap_block(at)))
        if (fit_consider(&fit, heap_block(at), size))
            break;
    return fit;
}

/* Whether design.order puts `a` strictly before `b`. */
static inline bool lists_precedes(const struct block *a, const struct block *b)
{
    return (design.order == ORDER_ADDRESS && a < b) ||
           (design.order == ORDER_SIZE && a->tag < b->tag);
}

static inline void index_init(void)
{
    assert(lists_count() <= LISTS_MAX && LISTS_MAX <= design.prefix_bytes);
    for (uint32_t list = 0; list < lists_count(); list++)
        lists_heads()[list] = 0;
    lists_occupied = 0;
}

static inline void index_insert(struct block *b)
{
    uint32_t list = lists_class(b->tag);
    uint32_t prev = list;
    uint32_t *link = &lists_heads()[list];
    while (*link && lists_precedes(heap_block(*link), b)) {
        prev = *link;
        link = link_next(heap_block(prev));
    }
    uint32_t next = *link;
    *link = heap_offset(b);
    *link_next(b) = next;
    *link_prev(b) = prev;
    if (next)
        *link_prev(heap_block(next)) = heap_offset(b);
    else if (prev == list)
        lists_toggle(list);
}

static inline void index_remove(struct block *b)
{
    uint32_t next = *link_next(b);
    uint32_t prev = *link_prev(b);
    if (prev < LISTS_MAX) {
        lists_heads()[prev] = next;
        if (!next)
            lists_toggle(prev);
    } else {
        *link_next(heap_block(prev)) = next;
    }
    if (next)
        *link_prev(heap_block(next)) = prev;
}

static inline struct block *index_find(uint32_t size)
{
    uint32_t list = lists_class(size);
    struct block *fit = lists_search(list, size);
    if (fit || lists_count() == 1)
        return fit;
    /* Every block in a later list is large enough. */
    uint32_t later = lists_occupied & (~1u << list);
    assert(design.fit == FIT_FIRST);
    return later ? heap_block(lists_heads()[lowest_bit(later)]) : NULL;
}

/* A cycle cannot keep this going: the block where it closes has the wrong back link. */
static inline const char *lists_verify(uint32_t list, struct census *listed)
{
    size_t last_offset = mem_heapsize() - BLOCK_MIN_BYTES;
    uint32_t prev = list;
    for (uint32_t at = lists_heads()[list]; at; prev = at, at = *link_next(heap_block(at))) {
        if (at < design.prefix_bytes || at > last_offset || at % BLOCK_ALIGN != 0)
            return "a free-list link does not point at a block";
        struct block *b = heap_block(at);
        if (!block_is_available(b) || b->tag < BLOCK_MIN_BYTES)
            return "a listed block is not available";
        if (*link_prev(b) != prev)
            return "a free list's links disagree";
        if (lists_class(b->tag) != list)
            return "a free block is in the wrong list";
        if (prev != list && lists_precedes(b, heap_block(prev)))
            return "a free list is out of order";
        census_add(listed, at);
    }
    return NULL;
}

static inline const char *index_verify(struct census available)
{
    struct census listed = {0};
    uint32_t occupied = 0;
    for (uint32_t list = 0; list < lists_count(); list++) {
        const char *broken = lists_verify(list, &listed);
        if (broken)
            return broken;
        occupied |= (uint32_t)(lists_heads()[list] != 0) << list;
    }
    if (!census_equal(listed, available))
        return "the free lists do not hold exactly the available blocks";
    if (lists_count() > 1 && occupied != lists_occupied)
        return "the bitmap of occupied lists is wrong";
    return NULL;
}
