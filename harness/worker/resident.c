#include "worker/resident.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int rollup = -1;
static uint64_t start_bytes, peak_bytes, last_bytes, last_faults;

char *resident_read(int fd)
{
    static char text[4096];
    ssize_t length = pread(fd, text, sizeof text - 1, 0);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

uint64_t resident_number(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

/* What a busy machine has swapped out is still the allocator's. */
uint64_t resident_now(void)
{
    const char *text = resident_read(rollup);
    return resident_field(text, "\nAnonymous:") + resident_field(text, "\nSwap:");
}

static uint64_t count_faults(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage); /* several times cheaper than the whole process */
    return (uint64_t)usage.ru_minflt + (uint64_t)usage.ru_majflt;
}

static void walk(void)
{
    last_faults = count_faults();
    last_bytes = resident_now();
    if (last_bytes > peak_bytes)
        peak_bytes = last_bytes;
}

uint64_t resident_begin(void)
{
    rollup = open("/proc/self/smaps_rollup", O_RDONLY | O_CLOEXEC);
    walk(); /* the first call touches stack and tables that are not the allocator's */
    walk();
    return start_bytes = last_bytes;
}

static uint64_t most_bytes(void)
{
    return last_bytes + (count_faults() - last_faults) * (uint64_t)getpagesize();
}

void resident_sample(void)
{
    if (most_bytes() > peak_bytes + resident_peak_growth() / RESIDENT_PRECISION)
        walk();
}

void resident_sample_exactly(void)
{
    if (most_bytes() > peak_bytes)
        walk();
}

uint64_t resident_peak_growth(void) { return peak_bytes - start_bytes; }
