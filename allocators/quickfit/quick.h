/* quick.h - the quick lists: a stack of cells for each small size, which malloc pops and free
 * pushes without looking at any neighbour.
 *
 * To the layers below, a listed cell is still in use. A refill brings cells up in a batch that
 * grows with the class's demand. A flush takes them down again when the heap would otherwise grow.
 */
#pragma once
#include "runs.h"

enum {
    QUICK_MAX_CLASS = 64,
    QUICK_FLUSH_DIVISOR = 128, /* a flush is due once this fraction of the heap has been freed */
    QUICK_DEEP_FLUSH_CELLS = 64,
    QUICK_RUN_DIVISOR = 8,    /* a new run adds this fraction to its class */
    QUICK_BATCH_DIVISOR = 16, /* and a batch of blocks this one */
    QUICK_BATCH_MAX_BYTES = 4096,
};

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
    return (uint32_t)(request + BLOCK_ALIGN - 1) / BLOCK_ALIGN;
}

/* A block that serves as a cell spends one more word on its header. */
static inline uint32_t quick_block_size(uint32_t size_class) { return class_bytes(size_class + 1); }
static inline uint32_t quick_class_of(const struct block *b) { return b->tag / BLOCK_ALIGN - 1; }

/* The list is not empty. */
static inline void *quick_pop(uint32_t size_class)
{
    struct cell *cell = cell_at(quick.table->heads[size_class]);
    quick.table->heads[size_class] = cell->next;
    return cell;
}

static inline void quick_push(uint32_t size_class, void *payload)
{
    uint32_t *head = &quick.table->heads[size_class];
    *(struct cell *)payload = (struct cell){*head, false};
    *head = heap_offset(payload);
    quick.freed_words += size_class;
}

/* Stock lies at the bottom of a list. It is flushed only along with many freed cells, so that every
 * flush is paid for by the frees before it. */
static inline void quick_flush_class(uint32_t size_class)
{
    uint32_t at = quick.table->heads[size_class];
    uint32_t count = 0;
    for (; at && (!cell_at(at)->is_stock || count >= QUICK_DEEP_FLUSH_CELLS); count++) {
        uint32_t cell = at;
        at = cell_at(cell)->next;
        if (pages_entry(cell))
            runs_give_back(&quick.table->runs, size_class, cell);
        else
            space_release(block_of(cell_at(cell)));
    }
    quick.table->heads[size_class] = at;
    uint32_t *demand = &quick.table->demand[size_class];
    *demand -= count < *demand ? count : *demand; /* realloc moves blocks between classes */
}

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

/* The length of the class's next run, or 0 while blocks with headers would take less room. */
static inline uint32_t quick_run_pages(uint32_t size_class)
{
    if (size_class > RUN_MAX_CLASS)
        return 0;
    uint32_t bytes = quick.table->demand[size_class] * class_bytes(size_class) / QUICK_RUN_DIVISOR;
    uint32_t count = bytes / PAGE_BYTES < RUN_MAX_PAGES ? bytes / PAGE_BYTES : RUN_MAX_PAGES;
    if (count == 0)
        return 0;
    uint32_t bytes_as_blocks = runs_capacity(size_class, count) * quick_block_size(size_class);
    return bytes_as_blocks > count * PAGE_BYTES ? count : 0;
}

/* Cuts neighbouring blocks from `fit`, or from the top if that is NULL. */
static inline struct chain quick_cut_batch(struct block *fit, uint32_t size_class)
{
    uint32_t size = quick_block_size(size_class);
    uint32_t count = 1 + quick.table->demand[size_class] / QUICK_BATCH_DIVISOR;
    uint32_t room = fit && fit->tag < QUICK_BATCH_MAX_BYTES ? fit->tag : QUICK_BATCH_MAX_BYTES;
    if (count * size > room)
        count = room / size;
    struct block *b = fit ? space_cut(fit, count * size) : space_cut_top(count * size);
    if (!b)
        return (struct chain){0};
    uint32_t first = heap_offset(b->payload);
    for (uint32_t i = 1; i < count; i++)
        b = space_split(b, size);
    return chain_make(first, count, size);
}

/* New cells that need no more heap, if there are any. */
static inline struct chain quick_recycle(uint32_t size_class)
{
    struct chain spares = runs_take_spares(&quick.table->runs, size_class);
    if (spares.count)
        return spares;
    uint32_t page_count = quick_run_pages(size_class);
    struct block *fit = page_count ? aligned_find(page_count * PAGE_BYTES, runs_grid()) : NULL;
    if (fit)
        return runs_create(fit, size_class, page_count);
    fit = space_find(quick_block_size(size_class));
    return fit ? quick_cut_batch(fit, size_class) : (struct chain){0};
}

/* Fills an empty list. False when the heap is full. */
static inline bool quick_refill(uint32_t size_class)
{
    struct chain cells = quick_recycle(size_class);
    if (!cells.count && quick_flush_is_due(QUICK_BATCH_MAX_BYTES)) {
        quick_flush();
        cells = quick_recycle(size_class);
    }
    if (!cells.count) {
        uint32_t page_count = quick_run_pages(size_class);
        cells = page_count ? runs_create(NULL, size_class, page_count)
                           : quick_cut_batch(NULL, size_class);
    }
    quick.table->heads[size_class] = cells.first;
    quick.table->demand[size_class] += cells.count;
    return cells.count > 0;
}
