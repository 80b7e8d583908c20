/* heap.h - the heap's two ends, its growth, and 32-bit offsets into it.
 *
 *   |<-- design.prefix_bytes - 4 -->|
 *   | tables ...           | marker | block | block | ... | marker |
 *   ^ heap_tables()                 ^ heap_first()        ^ heap_end()
 *
 * A marker is the tag of a used block of size 0, so merging needs no test for the heap's ends.
 */
#pragma once
#include "design.h"
#include "memlib.h"

enum {
    HEAP_MARKER = BLOCK_USED,
    HEAP_MIN_GROWTH_BYTES = 4096,
};

static char *heap_base;

/* design.prefix_bytes - 8 bytes for the index's own use. */
static inline uint32_t *heap_tables(void) { return (uint32_t *)heap_base; }

/* A block's offset is that of its payload, so it is never below design.prefix_bytes. */
static inline struct block *heap_block(uint32_t offset) { return block_of(heap_base + offset); }

static inline uint32_t heap_offset(const struct block *b)
{
    return (uint32_t)((uintptr_t)b->payload - (uintptr_t)heap_base);
}

static inline struct block *heap_first(void) { return heap_block(design.prefix_bytes); }
static inline struct block *heap_end(void) { return heap_block((uint32_t)mem_heapsize()); }
static inline bool heap_ends_at(const struct block *b) { return b->tag == HEAP_MARKER; }

/* Lays out a heap with no blocks. False when there is no room for it. */
static inline bool heap_init(void)
{
    heap_base = mem_sbrk((int)design.prefix_bytes);
    if (heap_base == (void *)-1)
        return false;
    *block_tag_below(heap_first()) = HEAP_MARKER;
    heap_first()->tag = HEAP_MARKER;
    return true;
}

/* How far the heap grows when it is `shortfall` bytes short. */
static inline uint32_t heap_growth_for(uint32_t shortfall)
{
    return shortfall > HEAP_MIN_GROWTH_BYTES ? shortfall : HEAP_MIN_GROWTH_BYTES;
}

/* Moves the end marker up and returns its old place, where the caller is to tag `bytes` of new
 * space. NULL when the heap is full or would outgrow its offsets. */
static inline struct block *heap_extend(uint32_t bytes)
{
    if (bytes > INT_MAX || bytes > UINT32_MAX - mem_heapsize())
        return NULL;
    void *old_break = mem_sbrk((int)bytes);
    if (old_break == (void *)-1)
        return NULL;
    struct block *space = block_of(old_break);
    block_at(space, bytes)->tag = HEAP_MARKER;
    return space;
}
