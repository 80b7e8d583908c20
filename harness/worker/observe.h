/* observe.h - logs the loads and stores of an allocator that was built to report them. */
#pragma once
#include <stddef.h>

/* Each does nothing unless the job has room for accesses. */

/* A request or mm_init has returned. */
void observe_return(const void *payload);

/* memcpy or its kin, called at `site`, is about to write. */
void observe_copy(const void *to, size_t bytes, const void *site);

/* The worker is about to end. */
void observe_finish(void);
