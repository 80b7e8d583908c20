/* served.h - the worker defines clock_gettime, so that an allocator's timers can follow the
 * recorded time and need not be waited for. */
#pragma once
#include <stdint.h>

/* Until this is called, each reading is a system call. */
void served_prepare(void);

/* Stops the clocks, or moves them to `ms` after they were stopped. */
void served_set(uint64_t ms);

/* They run on from where they are. */
void served_resume(void);
