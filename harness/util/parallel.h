/* parallel.h - independent jobs on every core. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

/* Those that this thread may use. */
size_t parallel_cores(void);

/* Calls job(0) to job(count - 1), starting them in order, and returns when all are done. Each job
 * is a TEXT_SCOPE. Inside a job, a further parallel_for runs on that job's thread alone. */
void parallel_for(size_t count, void (*job)(size_t index, void *context), void *context);

/* A number below parallel_cores() that no other thread of the same parallel_for has. */
unsigned parallel_seat(void);

/* The same for jobs that can fail. All are run, and the error is that of the earliest. */
bool parallel_try(size_t count, bool (*job)(size_t index, void *context, GError **error),
                  void *context, GError **error);
