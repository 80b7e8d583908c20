/* adapter.h - between the parts of the adapter. They share a library with a user's code, so every
 * global name has a prefix. */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum {
    ADAPTER_ALIGNMENT = 16,
    ADAPTER_MAX_BYTES = INT_MAX - (1 << 20), /* the lab's mem_sbrk takes an int */
};

/* The allocator's. Those that are weak may be absent. */
int mm_init(void *unused);
void *mm_malloc(size_t size);
void mm_free(void *payload);
__attribute__((weak)) void *mm_realloc(void *payload, size_t size);

/* heap.c: real memory behind memlib.h. */
extern struct adapter_heap {
    char *base; /* NULL until it is mapped */
    size_t bytes, limit;
} adapter_heap;

bool adapter_map_heap(void);

/* A large range gives its pages back instead, as glibc's calloc leaves them untouched. */
void adapter_zero(char *start, size_t length);

static inline void *adapter_zeroed(void *block, size_t size)
{
    if (block)
        adapter_zero(block, size);
    return block;
}

/* blocks_*.c, called under the lock. A size is from 1 to ADAPTER_MAX_BYTES, and an alignment is a
 * power of two from ADAPTER_ALIGNMENT. */
void *adapter_allocate(size_t alignment, size_t size);
void *adapter_allocate_zeroed(size_t size);
void adapter_release(void *block);
size_t adapter_size(void *block);

/* Whether mm_realloc can take the block. If so, the second function calls it. */
bool adapter_can_resize(void *block);
void *adapter_resize(void *block, size_t size);

#pragma GCC visibility pop
