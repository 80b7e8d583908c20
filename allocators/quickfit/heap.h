/* heap.h - quickfit's blocks, the heap that they tile, and its growth.
 *
 *   | 4 bytes | block | block | ... | block | top ...  |
 *   ^ heap.base                             ^ heap.top ^ heap.end
 *
 *   used:  | tag | payload ...             |      tag = size | flags
 *   free:  | tag | links ...         | tag |      tag = size
 *
 * Only a free block has a footer, and BLOCK_ABOVE_FREE in the next tag says that it is there. The
 * top is free space without tags. A free block never touches another one or the top.
 */
#pragma once
#include "../common/block.h"
#include "memlib.h"

enum {
    BLOCK_TABLE = 2,      /* a used block that holds the allocator's own data */
    BLOCK_ABOVE_FREE = 4, /* a used block that follows a free one */
    BLOCK_HEADER_BYTES = sizeof(uint32_t),
};

enum {
    HEAP_PREFIX_BYTES = BLOCK_ALIGN - BLOCK_HEADER_BYTES,
    HEAP_GROWTH_DIVISOR = 512, /* the heap grows by at least this fraction of itself */
};

/* For a struct that is laid over bytes which other structs have used. */
#define OVERLAY __attribute__((may_alias))

/* Keeps rare work out of its callers, so that their common case saves no registers. */
#define OUT_OF_LINE __attribute__((noinline))

static struct {
    char *base;
    struct block *top;
    char *end;
} heap;

/* Links are 32-bit offsets at either word size. No payload is at offset 0. */
static inline void *heap_at(uint32_t offset) { return heap.base + offset; }
static inline uint32_t heap_offset(const void *at) { return (uint32_t)((char *)at - heap.base); }

static inline struct block *heap_first(void) { return heap_at(HEAP_PREFIX_BYTES); }
static inline uint32_t heap_bytes(void) { return heap_offset(heap.end); }
static inline uint32_t heap_top_bytes(void) { return (uint32_t)(heap.end - (char *)heap.top); }

/* The size of the smallest block that holds a request, for which block_can_hold() is true. */
static inline uint32_t heap_block_size(size_t request)
{
    uint32_t size = tag_size((uint32_t)request + BLOCK_HEADER_BYTES + BLOCK_ALIGN - 1);
    return size > BLOCK_MIN_BYTES ? size : BLOCK_MIN_BYTES;
}

static inline void block_set_size(struct block *b, uint32_t size)
{
    b->tag = size | block_flags(b);
}

static inline bool heap_init(void)
{
    heap.base = mem_sbrk(HEAP_PREFIX_BYTES);
    if (heap.base == (void *)-1)
        return false;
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
