/* verify.h - the heap checker. It trusts the static state and nothing in the heap: whatever the
 * damage, it stays in bounds and returns. */
#pragma once
#include "../common/census.h"
#include "mm_extras.h"
#include "quick.h"

/* What a walk over the blocks found, for the lists and the map to agree with. */
struct survey {
    struct census binned;
    struct census runs_with_spares;
    uint32_t used_count;
    uint32_t run_pages;
};

/* Whether a payload could start at `offset`, so that its tag and its first 8 bytes can be read. */
static inline bool verify_is_payload(uint32_t offset)
{
    return offset % BLOCK_ALIGN == 0 && offset > 0 &&
           offset < heap_offset(heap.top) - sizeof(struct node);
}

static inline bool verify_is_slot(uint32_t offset, struct run *run, uint32_t size_class)
{
    uint32_t within = offset - run_first_slot(run);
    return within % class_bytes(size_class) == 0 &&
           within / class_bytes(size_class) < run->slot_count;
}

static inline const char *verify_run(struct block *b, struct survey *survey)
{
    struct run *run = (struct run *)b->payload;
    uint32_t start = heap_offset(run);
    uint32_t size_class = runs_class_at(start);
    if (start % PAGE_BYTES || size_class == 0 || size_class > RUN_MAX_CLASS || run_pages(run) == 0)
        return "the page map takes a block for a run";
    for (uint32_t page = 0; page < run_pages(run); page++)
        if (pages_entry(start + page * PAGE_BYTES) != size_class + PAGE_CLASSES * page)
            return "the page map disagrees with a run";
    if (run->slot_count != runs_capacity(size_class, run_pages(run)))
        return "a run's slot count is wrong";
    uint32_t at = run->spare, left = run->spare_count;
    for (; left && verify_is_slot(at, run, size_class); left--)
        at = cell_at(at)->next;
    if (at || left)
        return "a run's spare slots do not match their count";
    if (run->spare)
        census_add(&survey->runs_with_spares, start);
    survey->run_pages += run_pages(run);
    return NULL;
}

static inline const char *verify_free_block(struct block *b, bool above_free, struct survey *survey)
{
    if (block_flags(b) || *block_tag_below(block_next(b)) != b->tag)
        return "a free block's header and footer differ";
    if (above_free || block_next(b) == heap.top)
        return "a free block was not merged";
    if (b != space.open)
        census_add(&survey->binned, heap_offset(b->payload));
    return NULL;
}

static inline const char *verify_used_block(struct block *b, bool above_free, struct survey *survey)
{
    if (above_free != ((b->tag & BLOCK_ABOVE_FREE) != 0))
        return "a block is wrong about the one below it";
    survey->used_count++;
    return pages_entry(heap_offset(b->payload)) ? verify_run(b, survey) : NULL;
}

static inline const char *verify_blocks(struct survey *survey)
{
    bool above_free = false;
    for (struct block *b = heap_first(); b != heap.top; b = block_next(b)) {
        if (block_size(b) < BLOCK_MIN_BYTES ||
            block_size(b) > heap_offset(heap.top) - heap_offset(b))
            return "a block's size is impossible";
        const char *broken = block_is_used(b) ? verify_used_block(b, above_free, survey)
                                              : verify_free_block(b, above_free, survey);
        if (broken)
            return broken;
        above_free = !block_is_used(b);
    }
    return survey->used_count == space.used_count ? NULL : "the count of used blocks is wrong";
}

/* Counts a list whose members all have `key`. A cycle cannot keep this going: the node where it
 * closes has the wrong back link. */
static inline bool verify_list(const uint32_t *link, uint32_t (*key_of)(uint32_t offset),
                               uint32_t key, struct census *listed)
{
    while (*link) {
        if (!verify_is_payload(*link) || key_of(*link) != key)
            return false;
        const struct node *node = node_at(*link);
        if (node->link != heap_offset(link))
            return false;
        census_add(listed, *link);
        link = &node->next;
    }
    return true;
}

static inline uint32_t verify_bin_at(uint32_t offset)
{
    return bins.table ? bins_index(block_of(heap_at(offset))->tag) : 0;
}

static inline bool verify_bitmap(uint32_t bin)
{
    uint32_t word = bins.table->occupied[bin / BINS_WORD_BITS];
    return (word >> bin % BINS_WORD_BITS & 1) == (bins.table->heads[bin] != 0) &&
           (bins.occupied_words >> bin / BINS_WORD_BITS & 1) == (word != 0);
}

static inline const char *verify_bins(struct census binned)
{
    if (heap_prefix()->nil_tag || heap_prefix()->nil_next)
        return "the block that ends every list is damaged";
    const uint32_t *heads = bins.table ? bins.table->heads : bins_young_head();
    struct census listed = {0};
    for (uint32_t bin = 0; bin < (bins.table ? BINS_COUNT : 1); bin++) {
        if (!verify_list(&heads[bin], verify_bin_at, bin, &listed))
            return "a bin's links are damaged";
        if (bins.table && !verify_bitmap(bin))
            return "the bitmap of occupied bins is wrong";
    }
    return census_equal(listed, binned) ? NULL : "the bins do not hold exactly the free blocks";
}

static inline const char *verify_runs(const struct survey *survey)
{
    uint32_t mapped = 0;
    for (uint32_t page = 0; page < pages.count; page++)
        mapped += pages.entries[page] != 0;
    if (mapped != survey->run_pages)
        return "the page map has pages outside every run";
    struct census listed = {0};
    bool linked = true;
    for (uint32_t size_class = 1; linked && size_class <= RUN_MAX_CLASS; size_class++)
        linked = verify_list(&quick.table->runs.with_spares[size_class], runs_class_at, size_class,
                             &listed);
    if (!linked || !census_equal(listed, survey->runs_with_spares))
        return "the lists of runs do not hold exactly those with spare slots";
    return NULL;
}

static inline bool verify_is_cell(uint32_t offset, uint32_t size_class)
{
    if (!verify_is_payload(offset))
        return false;
    if (pages_entry(offset))
        return runs_class_at(offset) == size_class &&
               verify_is_slot(offset, runs_owner(offset), size_class);
    const struct block *b = block_of(cell_at(offset));
    return block_is_used(b) && quick_class_of(b) >= size_class &&
           quick_class_of(b) <= size_class + 1;
}

static inline const char *verify_quick_lists(void)
{
    for (uint32_t size_class = 1; size_class <= QUICK_MAX_CLASS; size_class++) {
        uint32_t room = heap_bytes() / class_bytes(size_class);
        for (uint32_t at = quick.table->heads[size_class]; at; at = cell_at(at)->next) {
            if (!verify_is_cell(at, size_class))
                return "a quick list holds something other than a cell of its class";
            if (room-- == 0)
                return "a quick list has a cycle: a cell was freed twice";
        }
    }
    return NULL;
}

const char *mm_verify(void)
{
    struct survey survey = {0};
    const char *broken = verify_blocks(&survey);
    if (!broken)
        broken = verify_bins(survey.binned);
    if (!broken && quick.table)
        broken = verify_runs(&survey);
    if (!broken && quick.table)
        broken = verify_quick_lists();
    return broken;
}
