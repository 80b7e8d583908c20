/* inspect.h - the heap checker and the heap walker for boundary-tagged blocks.
 *
 * The checker trusts nothing in the heap: whatever the damage, it stays in bounds and returns.
 */
#pragma once
#include "heap.h"
#include "mm_extras.h"

static inline const char *inspect_tags(struct block *b, const struct block *end)
{
    uint32_t known_flags = BLOCK_USED | (design.reserves ? BLOCK_RESERVED : 0);
    if (block_size(b) < BLOCK_MIN_BYTES)
        return "a block is smaller than the minimum";
    if (block_size(b) > heap_offset(end) - heap_offset(b))
        return "a block runs past the end of the heap";
    if (*block_tag_below(block_next(b)) != b->tag)
        return "a block's header and footer differ";
    if (block_flags(b) & ~known_flags)
        return "a block has an unknown flag";
    return NULL;
}

static inline const char *inspect_neighbours(struct block *b)
{
    uint32_t below = *block_tag_below(b);
    bool follows_live = (below & BLOCK_USED) && below != HEAP_MARKER;
    if ((b->tag & BLOCK_RESERVED) && !follows_live)
        return "a reserved block does not follow a live one";
    if (!design.defers_merging && !block_is_used(b) && !(below & BLOCK_FLAGS))
        return "two free blocks were not merged";
    return NULL;
}

const char *mm_verify(void)
{
    const struct block *end = heap_end();
    if (*block_tag_below(heap_first()) != HEAP_MARKER)
        return "the start marker is damaged";
    if (!heap_ends_at(end))
        return "the end marker is damaged";

    struct census available = {0};
    for (struct block *b = heap_first(); b != end; b = block_next(b)) {
        const char *broken = inspect_tags(b, end);
        if (!broken)
            broken = inspect_neighbours(b);
        if (broken)
            return broken;
        if (block_is_available(b))
            census_add(&available, heap_offset(b));
    }
    return index_verify(available);
}

void mm_walk(void (*visit)(const struct mm_block *block, void *context), void *context)
{
    for (struct block *b = heap_first(); !heap_ends_at(b); b = block_next(b)) {
        struct mm_block seen = {
            .start = b,
            .bytes = block_size(b),
            .tag_bytes = BLOCK_TAG_BYTES,
            .used = block_is_used(b),
        };
        visit(&seen, context);
    }
}
