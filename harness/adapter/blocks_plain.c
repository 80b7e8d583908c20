/* blocks_plain.c - for an allocator that aligns to 16, and has mm_usable_size and mm_memalign. */
#include "adapter/adapter.h"
#include <mm_extras.h>

void *adapter_allocate(size_t alignment, size_t size)
{
    return alignment == ADAPTER_ALIGNMENT ? mm_malloc(size) : mm_memalign(alignment, size);
}

#pragma weak mm_calloc
void *adapter_allocate_zeroed(size_t size)
{
    return mm_calloc ? mm_calloc(1, size) : adapter_zeroed(mm_malloc(size), size);
}

void adapter_release(void *block) { mm_free(block); }
size_t adapter_size(void *block) { return mm_usable_size(block); }

bool adapter_can_resize(void *block)
{
    (void)block;
    return mm_realloc;
}

void *adapter_resize(void *block, size_t size) { return mm_realloc(block, size); }
