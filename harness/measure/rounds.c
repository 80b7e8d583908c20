#include "measure/rounds.h"
#include "diagnose/describe.h"
#include "measure/pin.h"
#include "measure/score.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/list.h"
#include "util/progress.h"
#include "util/stats.h"
#include <math.h>

enum { MIN_ROUNDS = 3, MAX_ROUNDS = 200, MAX_TURNS = 3, DOUBTED_TURNS = 3, GRADE_ROUNDS = 30 };

/* Passes in one round take this long in all; starting its workers takes about as long again. */
#define ROUND_SECS 0.008
/* Cold caches and branch predictors matter only to a pass shorter than this. */
#define WARM_UP_BELOW_NS 5000000
#define MAX_PREFAULT_BYTES (UINT64_C(1) << 30)
/* Half-widths of the 95% interval: enough to stop the default budget early, and too much. */
#define PRECISE 1.03
#define NOISY 1.15

/* One allocator's place in the schedule. */
struct runner {
    uint64_t spent_ns; /* of CPU time, ours and its workers' */
    uint64_t wall_ns;
    bool is_done;
    double round_ns; /* one pass over every trace, as last measured */

    struct cell *cell; /* the rest is for the trace in hand */
    struct worker *worker;
    unsigned turns, passes;
    double secs[MAX_TURNS], yardstick_secs[MAX_TURNS];
};

static bool is_prefaulted(const struct cell *cell)
{
    return cell->plugin->interface == INTERFACE_LAB && cell->replay.pass_ns >= WARM_UP_BELOW_NS &&
           cell->replay.footprint_bytes <= MAX_PREFAULT_BYTES;
}

struct worker *rounds_start_worker(const struct plan *plan, const struct cell *cell)
{
    struct job job = job_for(plan, cell->plugin, cell->trace);
    job.small_pages = false;
    job.prefault_bytes = is_prefaulted(cell) ? cell->replay.footprint_bytes : 0;
    struct worker *worker = worker_start(plan, cell->plugin, cell->trace, &job);
    worker->mailbox->placement = cell->replay.placement;
    return worker;
}

static void run_passes(const struct plan *plan, struct runner *runner, unsigned warm,
                       unsigned timed)
{
    struct worker *worker = runner->worker;
    struct cell *cell = runner->cell;
    worker->mailbox->warm_passes = warm;
    worker->mailbox->timed_passes = timed;
    if (worker_run(worker, COMMAND_TIME))
        cell->replay.pass_ns = CLAMP(worker->mailbox->pass_ns, 1, UINT64_C(1) << 50);
    else
        cell->row->fault = describe_fault(plan, cell->plugin, cell->trace, worker);
}

static void begin_trace(const struct plan *plan, struct runner *runner, unsigned rivals)
{
    runner->worker = rounds_start_worker(plan, runner->cell);
    /* A pass to take the page faults, unless the heap is ready or the first turn's warm-up will. */
    const struct cell *cell = runner->cell;
    if (cell->plugin->interface == INTERFACE_LIBC ||
        (!runner->worker->job.prefault_bytes && cell->replay.pass_ns >= WARM_UP_BELOW_NS))
        run_passes(plan, runner, 0, 1);
    /* Every trace gets as many passes, so the ones that decide the total get the time. */
    double secs = MIN(ROUND_SECS, plan->settings.time / MIN_ROUNDS);
    double passes = secs * 1e9 / runner->round_ns;
    runner->turns = rivals > 1 ? (unsigned)CLAMP(passes / 4, 1, MAX_TURNS) : 1;
    runner->passes = (unsigned)CLAMP(passes / runner->turns, 1, MAX_PASSES);
}

/* More than a sound allocator loses to the clock and to cold caches when its payloads are written.
 */
static bool is_far_slower(uint64_t checked_ns, const struct cell *cell)
{
    const struct trace *trace = cell->trace;
    return (double)checked_ns > 4.0 * (double)cell->replay.pass_ns + 250.0 * trace->op_count +
                                    trace->requested_bytes / 32 + 1e5;
}

/* An allocator can tell a timed pass from a checked one, and skip its work. If it grows a larger
 * heap there, or is far quicker than with its payloads written, its time in the check counts. */
static void hold_to_checked_pass(const struct plan *plan, struct cell *cell,
                                 uint64_t stray_heap_bytes)
{
    struct replay *replay = &cell->replay;
    bool has_larger_heap = stray_heap_bytes > replay->footprint_bytes + replay->footprint_bytes / 4;
    for (int i = 0; i < 2 && !cell->is_reclocked && replay->requests_ns; i++) {
        if (!has_larger_heap && !is_far_slower(replay->requests_ns, cell))
            return;
        uint64_t again_ns =
            replay_clock_requests(plan, cell->plugin, cell->trace, replay->footprint_bytes);
        replay->requests_ns = again_ns ? MIN(replay->requests_ns, again_ns) : replay->requests_ns;
    }
    cell->is_reclocked = true;
    uint64_t checked_ns =
        has_larger_heap ? MAX(replay->requests_ns, replay->address_pass_ns) : replay->requests_ns;
    if (has_larger_heap ? checked_ns > replay->pass_ns : is_far_slower(checked_ns, cell)) {
        replay->pass_ns = checked_ns;
        cell->row->timed_in_check = true;
    }
}

static void take_turn(const struct plan *plan, struct runner *runner, unsigned turn)
{
    struct cell *cell = runner->cell;
    unsigned warm = cell->replay.pass_ns < WARM_UP_BELOW_NS;
    /* A submission could write its own time. If that is far below the CPU time that we saw it use,
     * and not only in a worker's cold first turn, ours counts. */
    for (int attempt = 1; !cell->row->fault; attempt++) {
        uint64_t cpu_before_ns = runner->worker->cpu_ns;
        run_passes(plan, runner, warm, runner->passes);
        uint64_t used_ns = (runner->worker->cpu_ns - MIN(cpu_before_ns, runner->worker->cpu_ns)) /
                           (warm + runner->passes);
        uint64_t harness_ns = 50000 + 4 * (uint64_t)cell->trace->slot_count;
        if (runner->worker->mailbox->stray_heap_bytes) /* each pass is checked afterwards */
            harness_ns += 100 * (uint64_t)cell->trace->op_count +
                          (uint64_t)(cell->trace->requested_bytes / 256);
        if (!plan->is_grading || used_ns <= 3 * cell->replay.pass_ns + harness_ns)
            break;
        if (attempt == DOUBTED_TURNS) {
            cell->replay.pass_ns = used_ns;
            break;
        }
    }
    if (!cell->row->fault)
        hold_to_checked_pass(plan, cell, runner->worker->mailbox->stray_heap_bytes);
    runner->secs[turn] = (double)cell->replay.pass_ns / 1e9;
    runner->yardstick_secs[turn] = (double)MAX(runner->worker->mailbox->yardstick_ns, 1) / 1e9;
}

static void add_sample(GArray **samples, const double *turns, unsigned count)
{
    double median = stats_median(turns, count);
    *samples = *samples ? *samples : g_array_new(FALSE, FALSE, sizeof median);
    g_array_append_val(*samples, median);
}

static void end_trace(struct runner *runner)
{
    struct cell *cell = runner->cell;
    add_sample(&cell->row->samples, runner->secs, runner->turns);
    add_sample(&cell->row->yardstick_secs, runner->yardstick_secs, runner->turns);
    runner->spent_ns += runner->worker->cpu_ns;
    g_clear_pointer(&runner->worker, worker_free);
}

/* Fresh workers for one trace take turns. Who goes first rotates. */
static void time_trace(struct run *run, struct runner *runners, guint trace, unsigned round)
{
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    guint count = run->plan->plugins->len;
    for (guint i = 0; i < count; i++) {
        guint allocator = (i + round + trace) % count;
        runners[allocator].cell = run_cell(run, allocator, trace);
        if (!runners[allocator].is_done && !runners[allocator].cell->row->fault)
            list_add(active, &runners[allocator]);
    }
    for (unsigned step = 0; step < MAX_TURNS + 2; step++)
        list_each (struct runner, runner, active) {
            uint64_t start_ns = clock_now_ns(), cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
            if (step == 0)
                begin_trace(run->plan, runner, active->len);
            else if (step > MAX_TURNS)
                end_trace(runner);
            else if (step <= runner->turns && !runner->cell->row->fault)
                take_turn(run->plan, runner, step - 1);
            runner->spent_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
            runner->wall_ns += clock_now_ns() - start_ns;
        }
}

static double interval_factor(const struct entry *entry)
{
    return entry->kops_ci ? g_array_index(entry->kops_ci, double, 1) / entry->kops : NAN;
}

/* A busy machine does not cut the rounds short, and an allocator that sleeps cannot drag them out.
 */
static double spent_secs(const struct runner *runner)
{
    return (double)MAX(runner->spent_ns, runner->wall_ns / 20) / 1e9;
}

/* Updates the runner's pace, and returns whether it wants another round. */
static bool review(struct run *run, struct runner *runner, guint allocator, unsigned rounds)
{
    const struct plan *plan = run->plan;
    runner->round_ns = 0;
    for (guint trace = 0; trace < plan->traces->len; trace++) {
        const struct cell *cell = run_cell(run, allocator, trace);
        runner->round_ns += cell->row->fault ? 0 : (double)cell->replay.pass_ns;
    }
    run_score(run, allocator);
    const struct entry *entry = run->results->allocators->pdata[allocator];
    double spent = spent_secs(runner);
    if (runner->round_ns == 0 || rounds < MIN_ROUNDS)
        return runner->round_ns > 0;
    if (plan->is_grading && rounds < GRADE_ROUNDS &&
        score_doubt(run->results, entry) > GRADE_DOUBT_POINTS / 2)
        return true;
    /* Alone, an allocator's Kops is soon as precise as the machine is steady. Ratios go on gaining.
     */
    bool may_stop_early = plan->time_is_default && plan->plugins->len == 1;
    if (!entry->valid || (may_stop_early && interval_factor(entry) < PRECISE))
        return false;
    return rounds < MAX_ROUNDS && spent + spent / rounds <= plan->settings.time;
}

/* More rounds cannot change a grade that a fault has lost, or one that is far above the top speed.
 */
static bool is_grade_settled(const struct run *run, guint allocator)
{
    const struct entry *entry = run->results->allocators->pdata[allocator];
    return run->plan->is_grading &&
           (!entry->valid ||
            (run->plan->time_is_default && entry->kops > 3 * run->results->scoring.kops_max));
}

/* Allocators stop together, so that their rounds pair up, unless one has used up its budget. */
static bool plan_round(struct run *run, struct runner *runners, unsigned rounds)
{
    bool goes_on = false;
    for (guint i = 0; i < run->plan->plugins->len; i++) {
        struct runner *runner = &runners[i];
        if (runner->is_done)
            continue;
        bool wants_more = review(run, runner, i, rounds);
        if (is_grade_settled(run, i)) {
            runner->is_done = true;
            continue;
        }
        runner->is_done = !wants_more && spent_secs(runner) > run->plan->settings.time;
        goes_on = goes_on || wants_more;
    }
    return goes_on;
}

static double time_loop(const struct plan *plan)
{
    const struct plugin idle = {.interface = INTERFACE_NONE, .bits = 64};
    const struct trace *trace = plan->traces->pdata[0];
    list_each (const struct trace, other, plan->traces)
        if (labs((long)other->op_count - 20000) < labs((long)trace->op_count - 20000))
            trace = other;
    struct job job = job_for(plan, &idle, trace);
    job.touch = false;
    WORKER_AUTO *worker = worker_start(plan, &idle, trace, &job);
    worker->mailbox->warm_passes = 1;
    worker->mailbox->timed_passes = trace->op_count > 100000 ? 1 : 5;
    return worker_run(worker, COMMAND_TIME) ? (double)worker->mailbox->pass_ns / trace->op_count
                                            : NAN;
}

static void warn_of_noise(const struct results *results)
{
    const struct entry *worst = NULL;
    list_each (const struct entry, entry, results->allocators)
        if (interval_factor(entry) > (worst ? interval_factor(worst) : NOISY))
            worst = entry;
    if (!worst)
        return;
    bool is_brief = true;
    list_each (const struct row, row, worst->traces)
        is_brief = is_brief && row->secs < 1e-6;
    const char *remedy = is_brief
                             ? "the clock is too coarse for so few requests; use a longer trace"
                             : "the machine is noisy; stop other programs, or raise --time";
    note("%s's Kops is known only to within %.0f%%: %s", worst->name,
         100 * (interval_factor(worst) - 1), remedy);
}

void rounds_run(struct run *run)
{
    const struct plan *plan = run->plan;
    g_autofree struct runner *runners = g_new0(struct runner, plan->plugins->len);
    for (unsigned round = 0; plan_round(run, runners, round); round++) {
        progress_show("timing, round", round + 1, 0);
        cpu_set_t allowed = pin_to_idle_core();
        for (guint trace = 0; trace < plan->traces->len; trace++)
            time_trace(run, runners, trace, round);
        if (round == 0)
            run->results->machine.loop_ns = time_loop(plan);
        pin_release(&allowed);
    }
    progress_clear();
    if (!plan->is_grading)
        warn_of_noise(run->results);
}
