/* curve.h - this process's anonymous memory through a cold pass: into the mailbox's curve.
 *
 * The kernel's counters are quick and may be a little out, so they are read often, and an exact
 * count is made whenever they say that the peak has grown by 1%. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

void curve_begin(void);

/* The allocator has been called, or a block written: memory may have grown by about `bytes`. */
void curve_grow(uint64_t bytes);

/* Whether so many bytes are worth a reading of their own. */
bool curve_would_show(uint64_t bytes);

/* Takes a reading, if anything has happened since the last, and returns the level. */
uint64_t curve_read(void);
void curve_read_exactly(void);

/* The latest reading. */
uint64_t curve_level(void);

/* Around a request that may copy `bytes`, and give back the old ones before it returns. */
void curve_before_copy(void);
void curve_after_copy(uint64_t bytes);

/* The level has held until the recorded clock shows `ms`. */
void curve_advance(uint64_t ms);

/* The worker has `own_threads` besides this one. */
void curve_end(uint32_t own_threads);
