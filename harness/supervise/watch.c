#include "supervise/watch.h"
#include "util/files.h"
#include <math.h>
#include <string.h>

/* Slower than any machine writes fresh pages. */
#define BYTES_A_SECOND 1e8

static bool is_asleep(pid_t pid, pid_t task)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", pid, task);
    g_autoptr(GString) text = file_read(path);
    const char *name_end = text ? strrchr(text->str, ')') : NULL;
    return !name_end || !(g_str_has_prefix(name_end, ") R") || g_str_has_prefix(name_end, ") D"));
}

double watch_request_limit(struct time_limits limits, const struct trace *trace, uint32_t op)
{
    double bytes = op < trace->op_count ? (double)trace->ops[op].size : 0;
    return limits.request_secs + fmin(floor(bytes / BYTES_A_SECOND), limits.pass_secs);
}

/* An allocator could claim to be in our code for ever, so our share has a generous limit too. */
static double command_limit(const struct watch *watch)
{
    double ours = 10 + watch->waiting_secs + 2e-4 * watch->trace->cue_count +
                  2e-6 * watch->trace->op_count + watch->trace->requested_bytes / BYTES_A_SECOND;
    return watch->passes * (watch->limits.pass_secs + ours);
}

enum fault_kind watch_tick(struct watch *watch, pid_t pid, pid_t task, uint64_t cpu_ns,
                           struct progress now)
{
    double secs = (double)(cpu_ns - watch->cpu_ns) / 1e9;
    if (is_asleep(pid, task))
        secs = fmax(secs, WATCH_TICK_MS / 1e3);
    double allocators = now.in_harness ? 0 : secs;
    bool has_moved = memcmp(&now, &watch->seen, sizeof now) != 0;
    watch->request_secs = has_moved ? 0 : watch->request_secs + allocators;
    watch->pass_secs = now.pass != watch->seen.pass ? 0 : watch->pass_secs + allocators;
    watch->total_secs += secs;
    watch->cpu_ns = cpu_ns;
    watch->seen = now;
    if (watch->request_secs >= watch_request_limit(watch->limits, watch->trace, now.op))
        return FAULT_HANG;
    /* A request that is stuck gets its full time, to tell a hang from a timeout. */
    bool is_late = (has_moved && watch->pass_secs > watch->limits.pass_secs) ||
                   watch->total_secs > command_limit(watch);
    return is_late ? FAULT_TIMEOUT : FAULT_NONE;
}
