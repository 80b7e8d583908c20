/* quick.h - the quick lists: a stack of cells for each small size, which malloc pops and free
 * pushes without looking at any neighbour.
 *
 * To the layers below, a listed cell is still in use. A flush gives the cells back to them, when
 * the heap would otherwise grow.
 */
#pragma once
#include "runs.h"

enum {
    QUICK_MAX_CLASS = 32,
    QUICK_FLUSH_DIVISOR = 32, /* a flush is due once this fraction of the heap has been freed */
};
static_assert((int)RUN_MAX_CLASS <= (int)QUICK_MAX_CLASS, "every slot has a list");

struct OVERLAY quick_table {
    uint32_t heads[QUICK_MAX_CLASS + 1];
    uint32_t demand[QUICK_MAX_CLASS + 1]; /* cells refilled, less cells flushed */
    struct runs_table runs;
};

static struct {
    struct quick_table *table; /* NULL while the heap is young */
    uint32_t max_bytes;        /* the largest request that has a list; 0 while the heap is young */
    uint32_t freed_words;      /* the classes of the cells pushed since the last flush, summed */
} quick;

static inline void quick_init(void)
{
    runs_init();
    quick.table = NULL;
    quick.max_bytes = quick.freed_words = 0;
}

/* Starts the lists, in a zeroed table. */
static inline void quick_adopt(struct quick_table *table)
{
    quick.table = table;
    quick.max_bytes = class_bytes(QUICK_MAX_CLASS);
}

static inline uint32_t quick_class_for(size_t request)
{
    return ((uint32_t)request + BLOCK_ALIGN - 1) / BLOCK_ALIGN;
}

/* A block that serves as a cell is one step of the alignment larger, for its header. */
static inline uint32_t quick_block_size(uint32_t size_class) { return class_bytes(size_class + 1); }
static inline uint32_t quick_class_of(const struct block *b) { return b->tag / BLOCK_ALIGN - 1; }

/* The list is not empty. */
static inline void *quick_pop(uint32_t size_class)
{
    struct cell *cell = cell_at(quick.table->heads[size_class]);
    quick.table->heads[size_class] = cell->next;
    __builtin_prefetch(cell_at(cell->next)); /* a long list has left the cache */
    return cell;
}

static inline void quick_push(uint32_t size_class, void *payload)
{
    uint32_t *head = &quick.table->heads[size_class];
    ((struct cell *)payload)->next = *head;
    *head = heap_offset(payload);
    quick.freed_words += size_class;
}

static inline void quick_flush_class(uint32_t size_class)
{
    uint32_t count = 0;
    for (uint32_t at = quick.table->heads[size_class]; at; count++) {
        uint32_t cell = at;
        at = cell_at(cell)->next;
        if (pages_entry(cell))
            runs_give_back(&quick.table->runs, size_class, cell);
        else
            space_release(block_of(cell_at(cell)));
    }
    quick.table->heads[size_class] = 0;
    uint32_t *demand = &quick.table->demand[size_class];
    *demand -= min_u32(count, *demand); /* realloc moves blocks between classes */
}

/* A list holds at most one refill besides what was freed, so the frees pay for the flush. */
OUT_OF_LINE static void quick_flush(void)
{
    for (uint32_t size_class = 1; size_class <= QUICK_MAX_CLASS; size_class++)
        if (quick.table->heads[size_class])
            quick_flush_class(size_class);
    quick.freed_words = 0;
}

/* Whether to flush before taking `size` bytes from the top. */
static inline bool quick_flush_is_due(uint32_t size)
{
    return size > heap_top_bytes() &&
           quick.freed_words > heap_bytes() / (BLOCK_ALIGN * QUICK_FLUSH_DIVISOR);
}
