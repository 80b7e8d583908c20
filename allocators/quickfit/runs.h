/* runs.h - small payloads without headers.
 *
 * A run is a used block that covers whole pages and is divided into slots of one size:
 *
 *   | tag | struct run | slot | slot | ... | slot | rest |
 *         ^ a page starts here
 *
 * The page map has a byte for each page up to the highest run, so an address alone tells whether a
 * payload is a slot, how large it is, and where its run starts.
 */
#pragma once
#include "aligned.h"
#include "cell.h"

enum {
    PAGE_BYTES = 1024,
    RUN_MAX_PAGES = 8,
    RUN_MAX_CLASS = 128 / BLOCK_ALIGN,  /* above that, a header costs less than a half-empty run */
    PAGE_CLASSES = 256 / RUN_MAX_PAGES, /* an entry is class + PAGE_CLASSES * page within run */
};
static_assert(RUN_MAX_CLASS < PAGE_CLASSES, "a page's entry fits a byte");

struct OVERLAY run {
    struct node node; /* in its class's list, while it has spare slots */
    uint32_t spare;   /* the slots that a flush has given back */
    uint16_t spare_count;
    uint16_t slot_count;
};

struct OVERLAY runs_table {
    uint32_t with_spares[RUN_MAX_CLASS + 1];
};

static struct {
    uint8_t *entries; /* 0 for a page outside every run */
    uint32_t count;
} pages;

static inline void runs_init(void)
{
    pages.entries = NULL;
    pages.count = 0;
}

static inline uint32_t pages_entry(uint32_t offset)
{
    return offset / PAGE_BYTES < pages.count ? pages.entries[offset / PAGE_BYTES] : 0;
}

/* The class of the slot at `offset`, or 0 for the payload of a block. */
static inline uint32_t runs_class_at(uint32_t offset) { return pages_entry(offset) % PAGE_CLASSES; }

static inline struct run *runs_owner(uint32_t slot)
{
    return heap_at((slot / PAGE_BYTES - pages_entry(slot) / PAGE_CLASSES) * PAGE_BYTES);
}

static inline struct grid runs_grid(void)
{
    return (struct grid){(uintptr_t)heap.base, PAGE_BYTES};
}
static inline uint32_t run_pages(struct run *run) { return block_size(block_of(run)) / PAGE_BYTES; }
static inline uint32_t run_first_slot(struct run *run) { return heap_offset(run + 1); }

static inline uint32_t runs_capacity(uint32_t size_class, uint32_t page_count)
{
    uint32_t overhead = BLOCK_HEADER_BYTES + sizeof(struct run);
    return (page_count * PAGE_BYTES - overhead) / class_bytes(size_class);
}

/* Makes the map reach `count` pages, with room to spare so that copying it is amortized. */
static inline bool pages_cover(uint32_t count)
{
    if (count <= pages.count)
        return true;
    count += count / 2;
    uint8_t *entries = space_allocate_table(count);
    if (!entries)
        return false;
    if (pages.entries) {
        memcpy(entries, pages.entries, pages.count);
        space_release(block_of(pages.entries));
    }
    pages.entries = entries;
    pages.count = count;
    return true;
}

/* Makes a run in `fit`, as aligned_cut() takes it, and returns its slots: none if the heap is full.
 */
static inline struct chain runs_create(struct block *fit, uint32_t size_class, uint32_t page_count)
{
    struct block *b = aligned_cut(fit, page_count * PAGE_BYTES, runs_grid());
    if (!b)
        return (struct chain){0};
    uint32_t first_page = heap_offset(b->payload) / PAGE_BYTES;
    if (!pages_cover(first_page + page_count)) {
        space_release(b);
        return (struct chain){0};
    }
    for (uint32_t page = 0; page < page_count; page++)
        pages.entries[first_page + page] = (uint8_t)(size_class + PAGE_CLASSES * page);
    struct run *run = (struct run *)b->payload;
    *run = (struct run){.slot_count = (uint16_t)runs_capacity(size_class, page_count)};
    return chain_make(run_first_slot(run), run->slot_count, class_bytes(size_class));
}

/* Takes all the spare slots of one run, if the class has any. */
static inline struct chain runs_take_spares(struct runs_table *table, uint32_t size_class)
{
    if (size_class > RUN_MAX_CLASS || !table->with_spares[size_class])
        return (struct chain){0};
    struct run *run = heap_at(table->with_spares[size_class]);
    struct chain spares = {run->spare, run->spare_count};
    node_unlink(run->node);
    run->spare = 0;
    run->spare_count = 0;
    return spares;
}

/* Gives a slot back to its run, and frees the run once it has them all. */
static inline void runs_give_back(struct runs_table *table, uint32_t size_class, uint32_t slot)
{
    struct run *run = runs_owner(slot);
    if (!run->spare)
        node_push(&table->with_spares[size_class], &run->node);
    cell_at(slot)->next = run->spare;
    run->spare = slot;
    if (++run->spare_count < run->slot_count)
        return;
    node_unlink(run->node);
    memset(&pages.entries[heap_offset(run) / PAGE_BYTES], 0, run_pages(run));
    space_release(block_of(run));
}
