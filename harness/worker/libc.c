/* libc.c - the C library's interface, for a preloaded allocator that asks the system for memory. */
#include "worker/allocator.h"
#include "worker/fault.h"
#include "worker/library.h"
#include "worker/resident.h"
#include <errno.h>
#include <sys/mman.h>

static int (*posix_memalign_function)(void **, size_t, size_t);

static void *call_posix_memalign(size_t alignment, size_t size)
{
    void *payload = NULL;
    alignment = alignment < sizeof payload ? sizeof payload : alignment;
    return posix_memalign_function(&payload, alignment, size) == 0 ? payload : NULL;
}

static void load(void)
{
    library_open_provider("malloc");
    posix_memalign_function = library_find("posix_memalign");
    allocator =
        (struct allocator){.malloc = library_require("malloc"),
                           .free = library_require("free"),
                           .realloc = library_find("realloc"),
                           .calloc = library_find("calloc"),
                           .memalign = posix_memalign_function ? call_posix_memalign : NULL};
}

static struct range address_space(void)
{
    return (struct range){0, UINT64_C(1) << (sizeof(void *) == 8 ? 48 : 32)};
}

/* An allocator that the system has refused has no other answer. */
static void on_null(size_t size)
{
    enum { SLACK_BYTES = 64 << 20 };
    errno = ENOMEM;
    if (size > SIZE_MAX / 2 || mmap(NULL, size + SLACK_BYTES, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED)
        fault_give_up("the system refuses the memory that the trace asks for");
}

static void begin_counting(void) { mailbox->startup_bytes = resident_begin(); }

/* A peak is likely where the live bytes have theirs, and just before a large block goes. */
static void count_request(uint32_t index, size_t next_block_bytes)
{
    if (index == job.peak_op || index + 1 == job.op_count ||
        next_block_bytes > resident_peak_growth() / RESIDENT_PRECISION)
        resident_sample_exactly();
    else
        resident_sample();
    mailbox->footprint_bytes = resident_peak_growth();
}

const struct interface interface_libc = {
    .load = load,
    .reach = address_space,
    .room = address_space,
    .natural_alignment = 2 * sizeof(size_t), /* C asks for that of any object that fits */
    .frees_leftovers = true,
    .on_null = on_null,
    .begin_counting = begin_counting,
    .count_request = count_request,
    .counts_private_memory = true,
};
