/* resident.h - the peak growth of this process's anonymous memory.
 *
 * The kernel's running totals (statm, VmRSS) are approximate before Linux 6.16, and an exact count
 * walks the page tables. Memory grows only by page faults, which are cheap to count, so the walk is
 * made only when those could have raised the peak. */
#pragma once
#include <stdint.h>

/* Takes the starting level and returns it, in bytes. It is 0 if this system cannot tell. */
uint64_t resident_begin(void);

/* Call after every request. It misses no peak by more than 1 part in RESIDENT_PRECISION. */
enum { RESIDENT_PRECISION = 256 };
void resident_sample(void);

/* The same, missing nothing, for a moment when a peak is likely. */
void resident_sample_exactly(void);

uint64_t resident_peak_growth(void);

/* An exact count, after resident_begin. */
uint64_t resident_now(void);

/* An open file of /proc, until the next call; and what follows a label in it, or 0. */
char *resident_read(int fd);
uint64_t resident_number(const char *text, const char *label);

static inline uint64_t resident_field(const char *text, const char *label)
{
    return 1024 * resident_number(text, label);
}
