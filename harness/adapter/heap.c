/* heap.c - a break that moves through address space whose pages are real once they are written. */
#include "adapter/adapter.h"
#include "worker/memlib.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* As in a replay, the heap starts 16 bytes into a page, and there is mapped room on both sides. */
enum { MARGIN = 1 << 16, OFFSET = 16, LARGE_BYTES = 128 << 10 };

struct adapter_heap adapter_heap;

bool adapter_map_heap(void)
{
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    size_t size = (size_t)1 << 38;
    for (size = size < space.rlim_cur / 2 ? size : space.rlim_cur / 2; size > MARGIN; size /= 2) {
        char *start = mmap(NULL, size + 2 * MARGIN, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (start != MAP_FAILED) {
            adapter_heap = (struct adapter_heap){start + MARGIN + OFFSET, 0, size};
            return true;
        }
    }
    return false;
}

static void zero_pages(char *start, size_t length)
{
    size_t page = mem_pagesize(), head = -(uintptr_t)start % page;
    size_t middle = length < head ? 0 : (length - head) / page * page;
    if (middle && madvise(start + head, middle, MADV_DONTNEED) == 0) {
        memset(start, 0, head);
        start += head + middle;
        length -= head + middle;
    }
    memset(start, 0, length);
}

void adapter_zero(char *start, size_t length)
{
    if (length < LARGE_BYTES)
        memset(start, 0, length);
    else
        zero_pages(start, length);
}

bool mem_release(void *start, size_t length)
{
    size_t offset = (uintptr_t)start - (uintptr_t)adapter_heap.base;
    if (offset > adapter_heap.bytes || length > adapter_heap.bytes - offset)
        return false;
    zero_pages(start, length);
    return true;
}

void *mem_sbrk(intptr_t increment)
{
    int bytes = (int)increment; /* where it is declared an int, the upper half is undefined */
    if (bytes < 0 || (size_t)bytes > adapter_heap.limit - adapter_heap.bytes) {
        errno = ENOMEM;
        return (void *)-1;
    }
    char *old_end = adapter_heap.base + adapter_heap.bytes;
    adapter_heap.bytes += (size_t)bytes;
    return old_end;
}

void mem_reset_brk(void) { adapter_heap.bytes = 0; }

void mem_init(void)
{
    adapter_zero(adapter_heap.base, adapter_heap.bytes);
    mem_reset_brk();
}

void *mem_heap_lo(void) { return adapter_heap.base; }
size_t mem_heapsize(void) { return adapter_heap.bytes; }

ALIAS(mem_sbrk) void *mm_sbrk(intptr_t increment);
