#include "check/hunt.h"
#include "check/workloads.h"
#include "trace/generate.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/progress.h"
#include <math.h>
#include <stdatomic.h>

/* A heap checker walks the whole heap, so on a long trace it is called only so many times. */
enum { EXTRA_PASSES = 3, CHECKER_CALLS = 4000, LONG_CHECKER_CALLS = 200 };
#define EXPLORING_TIMEOUT 2.0

/* Some of the hunt's traces, tried on every core. */
struct sweep {
    const struct inputs *inputs;
    const GPtrArray *traces;
    struct time_limits limits;
    guint first, count;
    bool calls_checker;

    struct replay *replays;
    atomic_size_t earliest; /* with a fault; later traces need not run */
};

static struct subject subject_at(const struct sweep *sweep, size_t index)
{
    return subject_of(sweep->inputs->plugins->pdata[0], sweep->traces->pdata[sweep->first + index],
                      &sweep->inputs->terms);
}

/* Whether a plain run takes this trace too. */
static bool is_scored(const struct sweep *sweep, size_t index)
{
    return sweep->first + index < sweep->inputs->traces.list->len;
}

static bool is_real(const struct sweep *sweep, size_t index)
{
    const struct replay *replay = &sweep->replays[index];
    bool must_fit = is_scored(sweep, index) && !sweep->inputs->traces.are_stand_ins;
    return replay->fault && replay->fault->kind != FAULT_TIMEOUT &&
           (!replay->heap_was_full || must_fit);
}

static void try_trace(size_t index, void *context)
{
    struct sweep *sweep = context;
    if (index > sweep->earliest)
        return;
    struct subject subject = subject_at(sweep, index);
    bool is_short = subject.trace->op_count <= CHECKER_CALLS;
    struct check_options options = {.limits = sweep->limits,
                                    .extra_passes = is_short ? EXTRA_PASSES : 0};
    if (sweep->calls_checker) {
        options.checker_every = is_short ? 1 : subject.trace->op_count / LONG_CHECKER_CALLS;
        options.output_cap = 2;
    }
    progress_show("hunting, trace", sweep->first + index + 1, sweep->traces->len);
    sweep->replays[index] = replay_check(subject, &options);
    if (is_real(sweep, index))
        for (size_t seen = sweep->earliest; index < seen;)
            if (atomic_compare_exchange_weak(&sweep->earliest, &seen, index))
                break;
}

static void tally(const struct sweep *sweep, guint index, struct hunt *hunt)
{
    const struct replay *replay = &sweep->replays[index];
    if (sweep->calls_checker) {
        hunt->used_checker |= !replay->fault;
        hunt->checker_printed |= replay->output && *replay->output;
    } else if (!replay->fault) {
        hunt->finished++;
        hunt->requests += subject_at(sweep, index).trace->op_count;
    } else if (replay->heap_was_full) {
        hunt->full++;
        hunt->full_stand_ins += is_scored(sweep, index);
    } else {
        hunt->slow++;
    }
}

static void take_fault(const struct sweep *sweep, size_t index, struct hunt *hunt)
{
    hunt->fault = g_steal_pointer(&sweep->replays[index].fault);
    hunt->heap_was_full = sweep->replays[index].heap_was_full;
    hunt->subject = subject_at(sweep, index);
    hunt->options = (struct check_options){.limits = sweep->limits,
                                           .checker_every = sweep->calls_checker,
                                           .extra_passes = hunt->fault->debug ? 0 : EXTRA_PASSES};
}

/* Where no trace at all can be finished, what stopped the first is the fault. */
static void run_sweep(struct sweep sweep, struct hunt *hunt)
{
    if (hunt->fault)
        return;
    g_autofree struct replay *replays = sweep.replays = g_new0(struct replay, sweep.count);
    sweep.earliest = sweep.count;
    parallel_for(sweep.count, try_trace, &sweep);
    progress_clear();
    for (guint i = 0; i < sweep.earliest; i++)
        tally(&sweep, i, hunt);
    if (sweep.earliest < sweep.count)
        take_fault(&sweep, sweep.earliest, hunt);
    else if (!hunt->finished)
        take_fault(&sweep, 0, hunt);
    for (guint i = 0; i < sweep.count; i++)
        replay_clear(&replays[i]);
}

/* Students' checkers are often left over from an earlier design, and then object to any heap. */
static bool has_usable_checker(const struct inputs *inputs)
{
    const struct plugin *plugin = inputs->plugins->pdata[0];
    if (plugin->checker == CHECKER_NONE || plugin->checker == CHECKER_TEXT)
        return plugin->checker == CHECKER_TEXT;
    struct check_options options = check_options_of(&inputs->terms);
    options.checker_every = 1;
    g_autoptr(Trace) trace = trace_generate("binary", (const char *[]){"count=3", NULL}, 0, NULL);
    g_auto(Replay) replay = replay_check(subject_of(plugin, trace, &inputs->terms), &options);
    if (replay.fault)
        note("%s is not used: it fails on a trivial trace on which the allocator works (%s)",
             plugin->checker_name, fault_name(replay.fault));
    return !replay.fault;
}

static void add_ours(struct hunt *hunt, GPtrArray *traces)
{
    g_ptr_array_extend(hunt->traces, traces, NULL, NULL);
    g_ptr_array_extend_and_steal(hunt->ours, traces);
}

/* Faults that show without the allocator's own checker come first: they are certain, and mdriver
 * can show them too. */
bool hunt_for_fault(const struct inputs *inputs, enum hunt_range range, uint64_t seed,
                    struct hunt *hunt, GError **error)
{
    const struct plugin *plugin = inputs->plugins->pdata[0];
    bool explores = range == HUNT_OUR_TRACES_TOO;
    *hunt = (struct hunt){.traces = g_ptr_array_new(),
                          .ours = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free)};
    g_ptr_array_extend(hunt->traces, inputs->traces.list, NULL, NULL);
    if (explores)
        add_ours(hunt, workloads_seeded(plugin, &inputs->terms, seed));
    struct sweep quick = {.inputs = inputs,
                          .traces = hunt->traces,
                          .limits = time_limits_of(&inputs->terms),
                          .count = hunt->traces->len};
    if (explores && isnan(inputs->terms.timeout))
        quick.limits.pass_secs = EXPLORING_TIMEOUT;
    run_sweep(quick, hunt);
    if (explores && !hunt->fault) {
        GPtrArray *programs = workloads_of_programs(plugin, &inputs->terms, error);
        if (!programs)
            return false;
        struct sweep later = {.inputs = inputs,
                              .traces = hunt->traces,
                              .limits = quick.limits,
                              .first = quick.count,
                              .count = programs->len};
        add_ours(hunt, programs);
        run_sweep(later, hunt);
    }
    quick.calls_checker = true;
    if (!hunt->fault && has_usable_checker(inputs))
        run_sweep(quick, hunt);
    return true;
}

void hunt_clear(struct hunt *hunt)
{
    g_clear_pointer(&hunt->fault, fault_free);
    g_clear_pointer(&hunt->traces, g_ptr_array_unref);
    g_clear_pointer(&hunt->ours, g_ptr_array_unref);
}
