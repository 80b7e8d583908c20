/* clock.h - a clock's reading in nanoseconds. */
#pragma once
#include <stdint.h>
#include <time.h>

/* 0 when the clock cannot be read, as for a process that is gone. */
static inline uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

static inline uint64_t clock_now_ns(void) { return clock_read_ns(CLOCK_MONOTONIC); }
