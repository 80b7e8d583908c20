/* blocks_headed.c - for an allocator that aligns to 8, or cannot tell a block's size. Each request
 * is larger by its alignment, which leaves room for a header before an aligned block. */
#include "adapter/adapter.h"
#include <string.h>

struct header {
    uint32_t size;
    uint32_t offset; /* of the block in the allocator's payload */
};

static struct header *header_of(void *block) { return (struct header *)block - 1; }

static uint32_t offset_in(const char *payload, size_t alignment)
{
    uintptr_t earliest = (uintptr_t)payload + sizeof(struct header);
    return (uint32_t)(sizeof(struct header) + (-earliest & (alignment - 1)));
}

static void *write_header(char *payload, struct header header)
{
    *header_of(payload + header.offset) = header;
    return payload + header.offset;
}

void *adapter_allocate(size_t alignment, size_t size)
{
    char *payload = mm_malloc(size + alignment);
    return payload ? write_header(payload,
                                  (struct header){(uint32_t)size, offset_in(payload, alignment)})
                   : NULL;
}

void *adapter_allocate_zeroed(size_t size)
{
    return adapter_zeroed(adapter_allocate(ADAPTER_ALIGNMENT, size), size);
}

void adapter_release(void *block) { mm_free((char *)block - header_of(block)->offset); }
size_t adapter_size(void *block) { return header_of(block)->size; }

bool adapter_can_resize(void *block)
{
    return mm_realloc && header_of(block)->offset <= ADAPTER_ALIGNMENT;
}

void *adapter_resize(void *block, size_t size)
{
    struct header old = *header_of(block);
    char *payload = mm_realloc((char *)block - old.offset, size + ADAPTER_ALIGNMENT);
    if (!payload)
        return NULL;
    struct header new = {(uint32_t)size, offset_in(payload, ADAPTER_ALIGNMENT)};
    if (new.offset != old.offset)
        memmove(payload + new.offset, payload + old.offset, old.size < size ? old.size : size);
    return write_header(payload, new);
}
