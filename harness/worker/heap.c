#include "worker/heap.h"
#include "worker/fault.h"
#include "worker/memlib.h"
#include "worker/observe.h"
#include "worker/stopwatch.h"
#include <errno.h>

#include <elf.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* The heap starts on a huge page. The margin around it is mapped, as it is around mdriver's heap,
 * which comes from malloc: some allocators read just outside. */
enum { MARGIN = 2 * HEAP_PAGE_BYTES };

static char *first_page, *base;
static size_t bytes, limit;
static size_t highest_bytes; /* before the allocator itself last emptied the heap */

static size_t dirty_bytes; /* the highest break of any pass since the heap was all zeros */

static bool is_checked;

void heap_set_checked(bool checked) { is_checked = checked; }

static char *reserve(uint64_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    bool is_placed = job.heap_address && job.heap_address == (uintptr_t)job.heap_address;
    uintptr_t hint = is_placed ? (uintptr_t)job.heap_address - HEAP_PAGE_BYTES : 0;
    char *start = mmap((void *)hint, (size_t)size + MARGIN, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    return start + HEAP_PAGE_BYTES - (uintptr_t)start % HEAP_PAGE_BYTES;
}

/* Below mdriver's heap lies the header that glibc gives a mapped block, and above that block, at 32
 * bit, the start of libc. A prologue with the wrong size leads an allocator from the one to the
 * other, where it finds an odd word and so a block in use. Its course then gives it a score. */
static void write_surroundings(void)
{
    enum { IS_MAPPED = 2 };
    if (!job.heap_offset)
        return;
    size_t *header = (size_t *)base - 2, skipped = (size_t)((char *)header - first_page);
    size_t mapped = (limit + job.heap_offset + 4095) / 4096 * 4096;
    header[0] = skipped;
    header[1] = (mapped - skipped) | IS_MAPPED;
    if (sizeof(size_t) == 4)
        memcpy(first_page + mapped, ELFMAG, sizeof ELFMAG);
}

void heap_create(void)
{
    uint64_t size = job.heap_limit ? job.heap_limit : UINT64_C(1) << 40;
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &space);
    if (size > space.rlim_cur / 2)
        size = space.rlim_cur / 2; /* the rest is for the allocator's code and our tables */
    while (!(first_page = reserve(size))) {
        size -= size / 8;
        if (size < MARGIN)
            fault_give_up("cannot reserve the simulated heap");
    }
    limit = (size_t)size;
    base = first_page + job.heap_offset;
    /* Huge pages take most page faults, and the luck of page placement, out of a run. */
    madvise(first_page, limit + HEAP_PAGE_BYTES, MADV_HUGEPAGE);
    write_surroundings();
    mailbox->heap = (struct heap_note){.base = (uintptr_t)base, .limit = limit};
}

void heap_prefault(void)
{
    harness_enter();
    for (size_t at = 0; at < job.prefault_bytes && at < limit; at += 4096)
        ((volatile char *)base)[at] = 0;
    harness_leave();
}

void heap_wipe(void)
{
    enum { KEPT_BYTES = 64 << 20, STRAY_BYTES = 4096 };
    heap_reset();
    harness_enter();
    if (dirty_bytes > KEPT_BYTES)
        madvise(first_page, job.heap_offset + limit, MADV_DONTNEED);
    else
        memset(first_page, 0, job.heap_offset + dirty_bytes + STRAY_BYTES);
    write_surroundings();
    harness_leave();
    dirty_bytes = 0;
}

void heap_reset(void)
{
    if (heap_highest_bytes() > dirty_bytes)
        dirty_bytes = (size_t)heap_highest_bytes();
    mailbox->heap.bytes = highest_bytes = bytes = 0;
    mailbox->heap.refused = 0;
}

uintptr_t heap_base(void) { return (uintptr_t)base; }
uint64_t heap_bytes(void) { return bytes; }
uint64_t heap_highest_bytes(void) { return bytes > highest_bytes ? bytes : highest_bytes; }
uint64_t heap_limit(void) { return limit; }

bool heap_zero_pages(char *start, size_t length)
{
    size_t page = (size_t)getpagesize(), head = -(uintptr_t)start % page;
    if (!base || start < base || length > bytes || (size_t)(start - base) > bytes - length ||
        length < head)
        return false;
    size_t middle = (length - head) / page * page;
    memset(start, 0, head);
    memset(start + head + middle, 0, length - head - middle);
    return madvise(start + head, middle, MADV_DONTNEED) == 0;
}

EXPORT void *mem_sbrk(intptr_t increment)
{
    if (job.sbrk_takes_int)
        increment = (int)increment; /* the register's upper half is undefined */
    if (increment < 0 || (size_t)increment > limit - bytes) {
        mailbox->heap.refused = increment;
        mailbox->heap.refused_at_bytes = bytes;
        mailbox->heap.refused_in_op = mailbox->progress.op;
        errno = ENOMEM;
        return (void *)-1;
    }
    char *old_end = base + bytes;
    mailbox->heap.bytes = bytes += (size_t)increment;
    return old_end;
}

/* The simulated heap has no pages to save, so only a checked pass does anything. */
EXPORT bool mem_release(void *start, size_t length)
{
    enum { LARGE_BYTES = 4 << 20 };
    size_t offset = (uintptr_t)start - (uintptr_t)base;
    if (!is_checked || offset > bytes || length > bytes - offset)
        return false;
    bool is_clocked = job.clocks_requests && mailbox->progress.pass == 1;
    observe_copy(start, length, __builtin_return_address(0));
    if (is_clocked)
        mailbox->requests_ns += stopwatch_stop_ns();
    harness_enter();
    if (length < LARGE_BYTES || !heap_zero_pages(start, length))
        memset(start, 0, length);
    harness_leave();
    if (is_clocked)
        stopwatch_start();
    return true;
}

EXPORT void mem_reset_brk(void)
{
    highest_bytes = (size_t)heap_highest_bytes();
    mailbox->heap.bytes = bytes = 0;
}

/* In mdriver this makes a new heap, so an allocator that calls it gets zeros again. */
EXPORT void mem_init(void)
{
    madvise(first_page, job.heap_offset + limit, MADV_DONTNEED);
    write_surroundings();
    mem_reset_brk();
}

EXPORT void *mem_heap_lo(void) { return base; }
EXPORT size_t mem_heapsize(void) { return bytes; }

ALIAS(mem_sbrk) void *mm_sbrk(intptr_t increment);
