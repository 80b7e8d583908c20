#include "diagnose/hunt.h"
#include "diagnose/workloads.h"
#include "measure/replay.h"
#include "trace/generate.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/progress.h"
#include <stdatomic.h>

/* A heap checker walks the whole heap, so on a long trace it is called only so many times. */
enum { EXTRA_PASSES = 3, CHECKER_CALLS = 4000, LONG_CHECKER_CALLS = 200 };

struct sweep {
    const struct plan *plan;
    guint first;
    guint own_count; /* the traces that the user or the course chose, which come first */
    bool calls_checker;
    guint scored_count;   /* those that a plain run takes, which come first too */
    bool has_last_resort; /* if no trace is finished, what stopped the first is the fault */
    struct replay *replays;
    atomic_size_t earliest; /* with a fault; later traces need not run */
};

static bool is_real(const struct sweep *sweep, size_t index)
{
    const struct replay *replay = &sweep->replays[index];
    return replay->fault && !g_str_equal(replay->fault->kind, "timeout") &&
           (!replay->heap_was_full || sweep->first + index < sweep->own_count);
}

static uint32_t check_every(const struct sweep *sweep, const struct trace *trace)
{
    if (!sweep->calls_checker)
        return 0;
    return trace->op_count <= CHECKER_CALLS ? 1 : trace->op_count / LONG_CHECKER_CALLS;
}

static void try_trace(size_t index, void *context)
{
    struct sweep *sweep = context;
    if (index > sweep->earliest)
        return;
    struct plan plan = *sweep->plan;
    const struct trace *trace = plan.traces->pdata[sweep->first + index];
    plan.check_every = check_every(sweep, trace);
    plan.extra_passes = trace->op_count <= CHECKER_CALLS ? EXTRA_PASSES : 0;
    progress_show("hunting, trace", sweep->first + index + 1, plan.traces->len);
    sweep->replays[index] =
        replay_check(&plan, plan.plugins->pdata[0], trace, sweep->calls_checker ? 2 : 0);
    if (is_real(sweep, index))
        for (size_t seen = sweep->earliest; index < seen;)
            if (atomic_compare_exchange_weak(&sweep->earliest, &seen, index))
                break;
}

static bool any_finished(const struct replay *replays, guint count)
{
    for (guint i = 0; i < count; i++)
        if (!replays[i].fault)
            return true;
    return false;
}

static void tally(const struct sweep *sweep, guint index, struct hunt *hunt)
{
    const struct replay *replay = &sweep->replays[index];
    const struct trace *trace = sweep->plan->traces->pdata[sweep->first + index];
    if (sweep->calls_checker) {
        hunt->used_checker |= !replay->fault;
        hunt->checker_printed |= replay->output && *replay->output;
    } else if (!replay->fault) {
        hunt->traces++;
        hunt->requests += trace->op_count;
    } else if (replay->heap_was_full) {
        hunt->full++;
        hunt->full_stand_ins += sweep->first + index < sweep->scored_count;
    } else {
        hunt->slow++;
    }
}

/* Traces `first` to `end` - 1, unless a fault is already known. */
static void sweep_traces(struct plan *plan, struct sweep sweep, guint end, struct hunt *hunt)
{
    guint count = hunt->fault ? 0 : end - sweep.first;
    g_autofree struct replay *replays = g_new0(struct replay, count);
    sweep.plan = plan;
    sweep.replays = replays;
    sweep.earliest = count;
    parallel_for(count, try_trace, &sweep);
    progress_clear();
    for (guint i = 0; i < count; i++) {
        const struct trace *trace = plan->traces->pdata[sweep.first + i];
        bool is_last_resort = sweep.has_last_resort && sweep.earliest == count && i == 0 &&
                              !any_finished(replays, count);
        if (i == sweep.earliest || is_last_resort) {
            hunt->fault = g_steal_pointer(&replays[i].fault);
            hunt->trace = trace;
            hunt->heap_was_full = replays[i].heap_was_full;
            plan->check_every = sweep.calls_checker;
            plan->extra_passes = hunt->fault->debug ? 0 : EXTRA_PASSES;
        } else if (i < sweep.earliest) {
            tally(&sweep, i, hunt);
        }
        fault_free(replays[i].fault);
    }
}

/* Students' checkers are often left over from an earlier design, and then object to any heap. */
static bool has_usable_checker(const struct plan *plan)
{
    const struct plugin *plugin = plan->plugins->pdata[0];
    if (plugin->checker == CHECKER_NONE || plugin->checker == CHECKER_TEXT)
        return plugin->checker == CHECKER_TEXT;
    struct plan trial = *plan;
    trial.check_every = 1;
    TRACE_AUTO *trace = trace_generate("binary", (const char *[]){"count=3", NULL}, 0, NULL);
    struct fault *fault = replay_check(&trial, plugin, trace, 0).fault;
    if (fault)
        note("%s is not used: it fails on a trivial trace on which the allocator works (%s)",
             plugin->checker_name, fault->kind);
    fault_free(fault);
    return !fault;
}

/* Faults that show without the allocator's own checker come first: they are certain, and mdriver
 * can show them too. */
bool hunt_for_fault(struct plan *plan, bool explores, uint64_t seed, struct hunt *hunt,
                    GError **error)
{
    const struct plugin *plugin = plan->plugins->pdata[0];
    *hunt = (struct hunt){0};
    const struct sweep plain = {.scored_count = plan->traces->len,
                                .own_count = plan->has_stand_ins ? 0 : plan->traces->len};
    if (explores)
        workloads_add_seeded(plan, plugin, seed, plan->traces);
    guint short_count = plan->traces->len;
    struct sweep first = plain, suites = plain, checked = plain;
    first.has_last_resort = checked.calls_checker = true;
    suites.first = short_count;
    checked.own_count = 0;
    sweep_traces(plan, first, short_count, hunt);
    if (explores && !hunt->fault && !workloads_add_suites(plan, plugin, plan->traces, error))
        return false;
    sweep_traces(plan, suites, plan->traces->len, hunt);
    if (!hunt->fault && has_usable_checker(plan))
        sweep_traces(plan, checked, short_count, hunt);
    return true;
}
