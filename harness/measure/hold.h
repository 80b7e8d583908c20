/* hold.h - an allocator can tell a timed pass from a checked one, and skip its work there. */
#pragma once
#include "measure/run.h"
#include "supervise/timer.h"

/* The turn's time. But if its passes grew a larger heap than the check did, or were far quicker
 * than with the payloads written, it is the allocator's time in the check, and the row says so. */
uint64_t hold_to_check(struct cell *cell, struct turn turn);
