/* resident.h - the peak growth of this process's private resident memory. */
#pragma once
#include <stdint.h>

/* Takes the starting level and returns it, in bytes. */
uint64_t resident_begin(void);

/* Call after every request. `unwritten_bytes` is live payload that the harness has not touched,
 * which a real program would have made resident. */
void resident_sample(uint64_t unwritten_bytes);

uint64_t resident_peak_growth(void);
