#include "worker/served.h"
#include <dlfcn.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { CLOCKS = CLOCK_BOOTTIME + 1, NS_A_SECOND = 1000000000 };

static int ask_kernel(clockid_t clock, struct timespec *now)
{
    return (int)syscall(SYS_clock_gettime, clock, now);
}

static int (*read_real)(clockid_t, struct timespec *) = ask_kernel;
static enum { UNTOUCHED, STOPPED, RESUMED } state;
static int64_t stopped_at_ns[CLOCKS];
static int64_t lead_ns; /* on the moment when they were stopped; once resumed, on the real ones */

static int64_t real_ns(clockid_t clock)
{
    struct timespec now = {0};
    read_real(clock, &now);
    return (int64_t)now.tv_sec * NS_A_SECOND + now.tv_nsec;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (state == UNTOUCHED || clock < 0 || clock >= CLOCKS || clock == CLOCK_PROCESS_CPUTIME_ID ||
        clock == CLOCK_THREAD_CPUTIME_ID)
        return read_real(clock, now);
    int64_t ns = (state == STOPPED ? stopped_at_ns[clock] : real_ns(clock)) + lead_ns;
    *now = (struct timespec){(time_t)(ns / NS_A_SECOND), (long)(ns % NS_A_SECOND)};
    return 0;
}

void served_prepare(void) { read_real = dlsym(RTLD_NEXT, "clock_gettime"); }

void served_set(uint64_t ms)
{
    for (clockid_t clock = 0; state != STOPPED && clock < CLOCKS; clock++)
        stopped_at_ns[clock] = real_ns(clock);
    lead_ns = (int64_t)ms * 1000000;
    state = STOPPED;
}

void served_resume(void)
{
    lead_ns += stopped_at_ns[CLOCK_MONOTONIC] - real_ns(CLOCK_MONOTONIC);
    state = RESUMED;
}
