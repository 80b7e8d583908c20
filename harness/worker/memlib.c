/* memlib.c - the part of memlib.h that is the same over any heap. The adapter links it too. */
#include "worker/memlib.h"
#include <stdio.h>
#include <string.h>

EXPORT void mem_deinit(void) {}
EXPORT void *mem_heap_hi(void) { return (char *)mem_heap_lo() + mem_heapsize() - 1; }
EXPORT size_t mem_pagesize(void) { return (size_t)getpagesize(); }
EXPORT void *mem_memset(void *to, int value, size_t length) { return memset(to, value, length); }

/* The courses' versions copy upward, which allocators rely on to move a payload down. */
EXPORT void *mem_memcpy(void *to, const void *from, size_t length)
{
    return memmove(to, from, length);
}

EXPORT uint64_t mem_read(const void *from, size_t length)
{
    uint64_t value = 0;
    memcpy(&value, from, length < sizeof value ? length : sizeof value);
    return value;
}

EXPORT void mem_write(void *to, uint64_t value, size_t length)
{
    memcpy(to, &value, length < sizeof value ? length : sizeof value);
}

EXPORT void hprobe(void *start, int offset, size_t length)
{
    const unsigned char *first = (unsigned char *)start + offset;
    printf("%zu bytes at %p: 0x", length, (const void *)first);
    while (length--)
        printf("%02x", first[length]);
    putchar('\n');
}

EXPORT void *mm_heap_lo(void) { return mem_heap_lo(); }
EXPORT size_t mm_heapsize(void) { return mem_heapsize(); }
ALIAS(mem_heap_hi) void *mm_heap_hi(void);
ALIAS(mem_pagesize) size_t mm_pagesize(void);
ALIAS(mem_memcpy) void *mm_memcpy(void *to, const void *from, size_t length);
ALIAS(mem_memset) void *mm_memset(void *to, int value, size_t length);
