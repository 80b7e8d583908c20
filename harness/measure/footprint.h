/* footprint.h - an interval for resident memory, which varies from one process to the next. */
#pragma once
#include "measure/run.h"

/* Checks each valid production allocator a few more times, and sets its `util_ci`. */
void footprint_bound(struct run *run);
