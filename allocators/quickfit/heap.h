/* heap.h - quickfit's blocks, the heap that they tile, and its growth.
 *
 *   | prefix | block | block | ... | block | top ...  |
 *            ^ heap_first()                ^ heap.top ^ heap.end
 *
 *   used:  | tag | payload ...             |      tag = size | flags
 *   free:  | tag | links ...         | tag |      tag = size
 *
 * Only a free block has a footer, and BLOCK_ABOVE_FREE in the next tag says that it is there. The
 * top is free space without tags. A free block never touches another one or the top.
 */
#pragma once
#include "../common/bits.h"
#include "../common/block.h"
#include "memlib.h"

enum {
    BLOCK_TABLE = 2,      /* a used block that holds the allocator's own data */
    BLOCK_ABOVE_FREE = 4, /* a used block that follows a free one */
    BLOCK_HEADER_BYTES = sizeof(uint32_t),
};

enum { HEAP_GROWTH_DIVISOR = 1024 }; /* the heap grows by at least this fraction of itself */

/* For a struct that is laid over bytes which other structs have used. */
#define OVERLAY __attribute__((may_alias))

/* Keeps rare work out of its callers, so that their common case saves no registers. */
#define OUT_OF_LINE __attribute__((noinline))

/* The same, for work that is frequent enough to have all that it calls inlined. */
#define OUT_OF_LINE_FLAT __attribute__((noinline, flatten))

/* The same, for work so rare that its callers are laid out as if it never came. */
#define OUT_OF_LINE_RARE __attribute__((noinline, cold))

/* Links are 32-bit offsets at either word size, and 0 ends a list. Offset 0 is the payload of a
 * block of size 0 that follows itself, so list code reads and writes there without testing first.
 */
struct OVERLAY heap_prefix {
    uint32_t padding[BLOCK_ALIGN / sizeof(uint32_t) - 1];
    uint32_t nil_tag;
    uint32_t nil_next;   /* heap.base points here */
    uint32_t nil_link;   /* holds junk */
    uint32_t young_head; /* see bins.h */
};
static_assert((sizeof(struct heap_prefix) + BLOCK_HEADER_BYTES) % BLOCK_ALIGN == 0,
              "the first payload is aligned");

enum { HEAP_BASE_OFFSET = offsetof(struct heap_prefix, nil_next) };

static struct {
    char *base;
    struct block *top;
    char *end;
} heap;

static inline void *heap_at(uint32_t offset) { return heap.base + offset; }
static inline uint32_t heap_offset(const void *at) { return (uint32_t)((char *)at - heap.base); }

static inline struct heap_prefix *heap_prefix(void)
{
    return (void *)(heap.base - HEAP_BASE_OFFSET);
}
static inline struct block *heap_first(void) { return (void *)(heap_prefix() + 1); }
static inline uint32_t heap_bytes(void) { return heap_offset(heap.end); }
static inline uint32_t heap_top_bytes(void) { return (uint32_t)(heap.end - (char *)heap.top); }

/* The size of the smallest block that holds a request, for which block_can_hold() is true. */
static inline uint32_t heap_block_size(size_t request)
{
    return max_u32(tag_size((uint32_t)request + BLOCK_HEADER_BYTES + BLOCK_ALIGN - 1),
                   2 * BLOCK_ALIGN);
}

static inline void block_set_size(struct block *b, uint32_t size)
{
    b->tag = size | block_flags(b);
}

static inline bool heap_init(void)
{
    struct heap_prefix *prefix = mem_sbrk(sizeof *prefix);
    if (prefix == (void *)-1)
        return false;
    *prefix = (struct heap_prefix){0};
    heap.base = (char *)prefix + HEAP_BASE_OFFSET;
    heap.top = heap_first();
    heap.end = (char *)heap.top;
    return true;
}

static inline bool heap_extend(uint32_t bytes)
{
    if (bytes > INT_MAX || bytes > UINT32_MAX - heap_bytes() || mem_sbrk((int)bytes) == (void *)-1)
        return false;
    heap.end += bytes;
    return true;
}

/* Makes the top at least `size` bytes. False when the heap is full. */
static inline bool heap_reserve(uint32_t size)
{
    if (size <= heap_top_bytes())
        return true;
    uint32_t shortfall = size - heap_top_bytes();
    uint32_t step = tag_size(heap_bytes() / HEAP_GROWTH_DIVISOR);
    return (step > shortfall && heap_extend(step)) || heap_extend(shortfall);
}
