#include "worker/curve.h"
#include "worker/fault.h"
#include "worker/resident.h"
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PRECISION = 256, LEAST_STEP_BYTES = 64 << 10 };

static int statm = -1, status = -1, clear_refs = -1;
static uint64_t level, exact_peak, unread_bytes, now_ms;
static uint64_t error_bytes; /* to add to the counters, modulo 2^64 */
static double area;

static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }

static uint64_t counted_bytes(void)
{
    char *at = resident_read(statm);
    strtoull(at, &at, 10);
    uint64_t resident = strtoull(at, &at, 10), shared = strtoull(at, &at, 10);
    return (resident - shared) * (uint64_t)getpagesize();
}

static uint64_t point_at(uint64_t ms)
{
    return ms * curve_point_count(job.duration_ms) / (job.duration_ms + 1);
}

static void note(uint64_t bytes)
{
    struct curve_note *curve = &mailbox->curve;
    curve->peak_bytes = larger(curve->peak_bytes, bytes);
    curve->points[point_at(now_ms)] = larger(curve->points[point_at(now_ms)], bytes);
}

void curve_read_exactly(void)
{
    note(level = resident_now());
    exact_peak = larger(exact_peak, level);
    error_bytes = level - counted_bytes();
    unread_bytes = 0;
}

uint64_t curve_read(void)
{
    if (!unread_bytes)
        return level;
    level = counted_bytes() + error_bytes;
    unread_bytes = 0;
    if (level > exact_peak + larger(exact_peak, job.peak_bytes) / 100 + LEAST_STEP_BYTES)
        curve_read_exactly();
    note(level);
    return level;
}

uint64_t curve_level(void) { return level; }

void curve_begin(void)
{
    statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    status = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    clear_refs = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    mailbox->startup_bytes = resident_begin();
    curve_read_exactly();
}

bool curve_would_show(uint64_t bytes)
{
    return bytes >= larger(job.peak_bytes / PRECISION, LEAST_STEP_BYTES);
}

void curve_grow(uint64_t bytes)
{
    if (curve_would_show(unread_bytes += bytes))
        curve_read();
}

/* proc(5): a 5 resets the high-water mark, which the kernel raises before it takes pages away. */
void curve_before_copy(void) { (void)!write(clear_refs, "5", 1); }

void curve_after_copy(uint64_t bytes)
{
    const char *text = resident_read(status);
    uint64_t high = resident_field(text, "\nVmHWM:"), now = resident_field(text, "\nVmRSS:");
    uint64_t most = level + bytes;
    unread_bytes += bytes;
    uint64_t passing = curve_read() + (high > now ? high - now : 0);
    note(passing < most ? passing : most);
}

void curve_advance(uint64_t ms)
{
    curve_read();
    area += (double)level * (double)(ms - now_ms);
    for (uint64_t point = point_at(now_ms) + 1; point <= point_at(ms); point++)
        mailbox->curve.points[point] = level;
    now_ms = ms;
}

/* A thread that has been joined is still counted for a moment. */
static bool has_more_threads(uint32_t count)
{
    for (int tries = 0; tries < 50; tries++) {
        if (resident_number(resident_read(status), "\nThreads:") <= count)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    }
    return true;
}

void curve_end(uint32_t own_threads)
{
    struct curve_note *curve = &mailbox->curve;
    curve_read_exactly();
    curve->end_bytes = level;
    curve->mean_bytes = now_ms ? (uint64_t)(area / (double)now_ms) : 0;
    curve->has_own_threads = has_more_threads(own_threads + 1);
    mailbox->footprint_bytes = curve->peak_bytes;
}
