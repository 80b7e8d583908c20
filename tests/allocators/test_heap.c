#include "test_heap.h"

#include <sanitizer/asan_interface.h>
#include <string.h>
#include <sys/mman.h>

#include "test.h"

enum { BASE_OFFSET = MM_ALIGN, GUARD_BYTES = 4096, JUNK = 0xa6 };

static struct heap {
    char *mapping;
    size_t mapping_bytes;
    size_t limit_bytes;
    size_t bytes;
    bool guarded;
} heap;

static void unmap(const struct heap *old)
{
    if (old->guarded)
        __asan_unpoison_memory_region(old->mapping, old->mapping_bytes);
    if (old->mapping)
        CHECK(munmap(old->mapping, old->mapping_bytes) == 0);
}

void test_heap_reset(size_t limit_bytes)
{
    struct heap old = heap;
    heap = (struct heap){
        .mapping_bytes = limit_bytes + GUARD_BYTES,
        .limit_bytes = limit_bytes,
        .guarded = limit_bytes <= TEST_HEAP_DEFAULT_BYTES,
    };
    heap.mapping = mmap(NULL, heap.mapping_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(heap.mapping != MAP_FAILED);
    if (heap.guarded)
        __asan_poison_memory_region(heap.mapping, heap.mapping_bytes);
    unmap(&old); /* last, so that a pointer which mm_init failed to reset dangles */
}

void test_heap_freeze(void) { heap.limit_bytes = heap.bytes; }

void *mem_sbrk(int increment)
{
    CHECK(increment >= 0); /* else a size overflowed on its way here */
    size_t bytes = (size_t)increment;
    if (bytes > heap.limit_bytes - heap.bytes)
        return (void *)-1;
    char *old_break = (char *)mem_heap_lo() + heap.bytes;
    heap.bytes += bytes;
    if (heap.guarded) {
        __asan_unpoison_memory_region(old_break, bytes);
        memset(old_break, JUNK, bytes);
    }
    return old_break;
}

/* Every second call leaves junk, and says so. */
bool mem_release(void *start, size_t length)
{
    static bool zeroes;
    size_t offset = (size_t)((char *)start - (char *)mem_heap_lo());
    CHECK(offset <= heap.bytes && length <= heap.bytes - offset);
    zeroes = heap.guarded && !zeroes;
    if (heap.guarded)
        memset(start, zeroes ? 0 : JUNK, length);
    return zeroes;
}

void *mem_heap_lo(void) { return heap.mapping + BASE_OFFSET; }
void *mem_heap_hi(void) { return (char *)mem_heap_lo() + heap.bytes - 1; }
size_t mem_heapsize(void) { return heap.bytes; }
size_t mem_pagesize(void) { return (size_t)getpagesize(); }
