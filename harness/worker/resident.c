#include "worker/resident.h"
#include "worker/fault.h"
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static int statm = -1;
static uint64_t start_bytes, peak_bytes, last_unwritten;
static long last_faults;

/* statm begins: size, resident pages, resident pages that are shared or backed by a file. */
static uint64_t private_bytes(void)
{
    char text[128] = "", *field = text;
    if (pread(statm, text, sizeof text - 1, 0) <= 0)
        fault_give_up("cannot read /proc/self/statm");
    uint64_t pages[3];
    for (int i = 0; i < 3; i++)
        pages[i] = strtoull(field, &field, 10);
    return (pages[1] - pages[2]) * (uint64_t)getpagesize();
}

uint64_t resident_begin(void)
{
    statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    private_bytes(); /* the first call touches stack and tables that are not the allocator's */
    return peak_bytes = start_bytes = private_bytes();
}

void resident_sample(uint64_t unwritten_bytes)
{
    /* Resident memory grows only by page faults, and counting those is much the cheaper call. */
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    long faults = usage.ru_minflt + usage.ru_majflt;
    if (faults == last_faults && unwritten_bytes == last_unwritten)
        return;
    last_faults = faults;
    last_unwritten = unwritten_bytes;
    uint64_t bytes = private_bytes() + unwritten_bytes;
    if (bytes > peak_bytes)
        peak_bytes = bytes;
}

uint64_t resident_peak_growth(void) { return peak_bytes - start_bytes; }
