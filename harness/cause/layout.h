/* layout.h - where an allocator keeps its tags and links, learnt by watching it on a simple trace.
 * A block is known by the address of its payload. Only the low 32 bits of a tag or link count. */
#pragma once
#include "cause/image.h"

enum { LAYOUT_FLAGS = 7, LAYOUT_MAX_LINKS = 2 };

struct heap_layout {
    uint32_t header_back; /* from a payload to its header; 0 if it has no boundary tags */
    uint32_t extra_bytes; /* of a block, beyond the size in its header */
    uint64_t first_block; /* from the heap's base */

    uint32_t used_bit, used_value;   /* a header of a used block has `used_value` in `used_bit` */
    uint32_t below_bit, below_value; /* the same for the block below it; the bit may be 0 */

    uint32_t footer_back; /* from the next header to a free block's footer; 0 if it has none */
    bool used_have_footers;

    uint32_t link_count, links[LAYOUT_MAX_LINKS]; /* from a free block's payload */
    uint32_t link_bias;                           /* a link is its block's address plus this ... */
    bool links_are_offsets;                       /* ... less the heap's base */
    bool lists_are_rings;
    uint64_t largest_linked; /* larger blocks may be in a tree */
};

/* `subject` has the observed build. What cannot be learnt is 0. */
struct heap_layout layout_learn(struct subject subject, struct time_limits limits);

static inline uint64_t layout_size(const struct heap_layout *layout, uint32_t tag)
{
    return (tag & ~(uint32_t)LAYOUT_FLAGS) + (uint64_t)layout->extra_bytes;
}

static inline bool layout_is_used(const struct heap_layout *layout, uint32_t tag)
{
    return (tag & layout->used_bit) == layout->used_value;
}

/* The block that a link names. It may lie anywhere. */
static inline uint64_t layout_follow(const struct heap_layout *layout, uint64_t heap_base,
                                     uint32_t link)
{
    uint32_t origin = layout->links_are_offsets ? 0 : (uint32_t)heap_base;
    return heap_base + (uint32_t)(link - layout->link_bias - origin);
}
