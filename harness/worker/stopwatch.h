/* stopwatch.h - the time that a stretch of code used, without what it waited for a core.
 *
 * The wall clock is quick and fine, and the CPU clock takes a system call. So the CPU clock is
 * asked only about a stretch long enough to have been interrupted, and the lesser time counts. */
#pragma once
#include <stdint.h>

/* Stretches do not nest. */
void stopwatch_start(void);
uint64_t stopwatch_stop_ns(void);
