/* An allocator to start from. It is correct and fast, and never reuses memory.
 *
 *   | size | payload ... |      both parts are multiples of ALIGNMENT
 */
#include "memlib.h"
#include "mm.h"
#include <limits.h>
#include <string.h>

enum { ALIGNMENT = 16, HEADER_BYTES = ALIGNMENT };

static size_t *header_of(void *payload) { return (size_t *)((char *)payload - HEADER_BYTES); }

/* The heap is empty again: reset every static variable here. */
int mm_init(void) { return 0; }

void *mm_malloc(size_t size)
{
    if (size == 0 || size > INT_MAX - 2 * ALIGNMENT)
        return NULL;
    /* Look for a free block here, and grow the heap only if there is none. */
    size_t bytes = HEADER_BYTES + (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    char *block = mem_sbrk((int)bytes);
    if (block == (char *)-1)
        return NULL;
    void *payload = block + HEADER_BYTES;
    *header_of(payload) = size;
    return payload;
}

/* Remember the block here, and merge it with its free neighbours. `payload` may be NULL. */
void mm_free(void *payload) { (void)payload; }

void *mm_realloc(void *payload, size_t size)
{
    void *moved = mm_malloc(size);
    if (!payload || (!moved && size > 0))
        return moved;
    size_t old_size = *header_of(payload);
    if (moved)
        memcpy(moved, payload, old_size < size ? old_size : size);
    mm_free(payload);
    return moved;
}
