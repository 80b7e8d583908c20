/* parallel.h - independent jobs on every core. */
#pragma once
#include <stddef.h>

/* Those that this thread may use. */
size_t parallel_cores(void);

/* Calls job(0) to job(count - 1), starting them in order, and returns when all are done. Inside a
 * job, a further parallel_for runs on that job's thread alone. */
void parallel_for(size_t count, void (*job)(size_t index, void *context), void *context);
