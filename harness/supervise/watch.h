/* watch.h - tells whether a worker hangs or is too slow, from the time that its allocator has used.
 *
 * Time counts when the worker runs or sleeps. It does not while the worker waits for a core or a
 * disk, nor while it runs code of our own. */
#pragma once
#include "supervise/subject.h"
#include "worker/protocol.h"
#include <sys/types.h>

enum { WATCH_TICK_MS = 50 };

/* One command of one worker. Fill in the first five members. */
struct watch {
    struct time_limits limits;
    const struct trace *trace;
    unsigned passes;     /* that the command makes, at most */
    double waiting_secs; /* that it is meant to sleep */
    uint64_t cpu_ns;     /* the worker's, when it was last looked at */

    struct progress seen;
    double request_secs, pass_secs, total_secs;
};

/* Call every WATCH_TICK_MS, with the thread that is to run. Returns FAULT_HANG, FAULT_TIMEOUT or
 * FAULT_NONE. */
enum fault_kind watch_tick(struct watch *watch, pid_t pid, pid_t task, uint64_t cpu_ns,
                           struct progress now);

/* How long request `op` may take: a huge one may have gigabytes to copy or to zero. */
double watch_request_limit(struct time_limits limits, const struct trace *trace, uint32_t op);
