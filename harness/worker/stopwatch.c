#include "worker/stopwatch.h"
#include "util/clock.h"

enum { UNINTERRUPTED_NS = 20000 };

static uint64_t start_ns, cpu_read_at_ns, cpu_before_ns;

static uint64_t cpu_now_ns(void) { return clock_read_ns(CLOCK_PROCESS_CPUTIME_ID); }

void stopwatch_start(void)
{
    start_ns = clock_now_ns();
    if (start_ns - cpu_read_at_ns > UNINTERRUPTED_NS) {
        cpu_before_ns = cpu_now_ns();
        cpu_read_at_ns = start_ns = clock_now_ns();
    }
}

uint64_t stopwatch_stop_ns(void)
{
    uint64_t wall_ns = clock_now_ns() - start_ns;
    if (wall_ns <= UNINTERRUPTED_NS)
        return wall_ns;
    uint64_t cpu_ns = cpu_now_ns(), used_ns = cpu_ns - cpu_before_ns;
    /* Under gVisor the CPU clock moves in steps of 10 ms, and is of no use. */
    return used_ns < wall_ns && cpu_now_ns() != cpu_ns ? used_ns : wall_ns;
}
