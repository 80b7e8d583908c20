#include "measure/rounds.h"
#include "measure/core.h"
#include "measure/hold.h"
#include "model/score.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/list.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "util/text.h"
#include <math.h>

/* The half-width of a 95% interval that calls for a warning. */
#define NOISY 1.15

/* One allocator's place in the rounds. */
struct runner {
    guint allocator;
    bool is_done;
    uint64_t cpu_ns, wall_ns; /* spent on it, by us and by its workers */
    double round_ns;          /* one pass over every trace, as last measured */
    bool needs_precision;

    struct timer *timer; /* for this round */
    struct cell *cell;   /* the rest is for the trace in hand */
    struct share share;
    double secs[SCHEDULE_MAX_TURNS], yardstick_secs[SCHEDULE_MAX_TURNS];
};

struct rounds {
    struct run *run;
    struct runner *runners;
    struct core core;
    unsigned finished;
    unsigned quiet_turns, shared_turns;
};

struct stint {
    uint64_t cpu_ns, wall_ns;
};

static struct stint stint_begin(const struct runner *runner)
{
    return (struct stint){clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + timer_cpu_ns(runner->timer),
                          clock_now_ns()};
}

static struct stint stint_since(const struct runner *runner, struct stint start)
{
    struct stint now = stint_begin(runner);
    return (struct stint){now.cpu_ns - MIN(start.cpu_ns, now.cpu_ns), now.wall_ns - start.wall_ns};
}

static void charge(struct runner *runner, struct stint spent)
{
    runner->cpu_ns += spent.cpu_ns;
    runner->wall_ns += spent.wall_ns;
}

static void begin_trace(const struct rounds *rounds, struct runner *runner, unsigned rivals)
{
    struct stint start = stint_begin(runner);
    timer_aim(runner->timer, runner->cell->subject, &runner->cell->replay, runner->cell->pass_ns);
    runner->share = schedule_share(&rounds->run->timing, runner->round_ns, rivals);
    charge(runner, stint_since(runner, start));
}

/* Whether this trace has too small a share of the time to move a grade. */
static bool is_negligible(const struct run *run, const struct runner *runner)
{
    return run->timing.purpose == FOR_GRADES && run->results->scoring.mean == MEAN_TOTAL &&
           (double)runner->cell->pass_ns < runner->round_ns / 40;
}

/* A short turn waits for a quiet core, and is taken again if it ends on a shared one. A long one
 * would seldom be quiet from end to end. */
static struct turn take_quiet_turn(struct rounds *rounds, struct runner *runner)
{
    struct core *core = &rounds->core;
    bool is_choosy = runner->needs_precision && runner->cell->pass_ns < TIMER_WARM_UP_BELOW_NS &&
                     !is_negligible(rounds->run, runner);
    double patience_ns = core->patience_ns;
    for (;;) {
        bool began_quiet = is_choosy && core_find_quiet(core);
        struct stint start = stint_begin(runner);
        timer_pin(runner->timer, core->number);
        struct turn turn = timer_turn(runner->timer, runner->share.passes);
        struct stint spent = stint_since(runner, start);
        bool is_quiet = began_quiet && core_is_quiet(core);
        if (is_choosy && !is_quiet && !turn.fault &&
            core_spend(core, spent.cpu_ns + spent.wall_ns / 10))
            continue;
        rounds->quiet_turns += is_quiet;
        rounds->shared_turns += is_choosy && !is_quiet;
        if (schedule_counts_waiting(&rounds->run->timing))
            runner->cpu_ns += (uint64_t)(patience_ns - core->patience_ns);
        charge(runner, spent);
        return turn;
    }
}

/* False after a fault. */
static bool keep_turn(struct runner *runner, struct turn turn, unsigned index)
{
    struct cell *cell = runner->cell;
    cell->row->fault = turn.fault;
    if (turn.fault)
        return false;
    cell->pass_ns = turn.pass_ns;
    runner->secs[index] = (double)hold_to_check(cell, turn) / 1e9;
    runner->yardstick_secs[index] = (double)turn.yardstick_ns / 1e9;
    return true;
}

static void add_sample(GArray **samples, const double *turns, unsigned count)
{
    double median = stats_median(turns, count);
    *samples = *samples ? *samples : g_array_new(FALSE, FALSE, sizeof median);
    g_array_append_val(*samples, median);
}

static void add_samples(const struct runner *runner)
{
    add_sample(&runner->cell->row->samples, runner->secs, runner->share.turns);
    add_sample(&runner->cell->row->yardstick_secs, runner->yardstick_secs, runner->share.turns);
}

/* Those that have this trace to time, in this round's order. */
static GPtrArray *line_up(const struct rounds *rounds, guint trace)
{
    const struct run *run = rounds->run;
    GPtrArray *active = g_ptr_array_new();
    for (guint place = 0; place < run->allocators; place++) {
        struct runner *runner =
            &rounds->runners[schedule_order(place, rounds->finished, trace, run->allocators)];
        runner->cell = run_cell(run, runner->allocator, trace);
        if (!runner->is_done && !runner->cell->row->fault)
            list_add(active, runner);
    }
    return active;
}

static void time_trace(struct rounds *rounds, guint trace)
{
    g_autoptr(GPtrArray) active = line_up(rounds, trace);
    list_each (struct runner, runner, active)
        begin_trace(rounds, runner, active->len - 1);
    for (unsigned turn = 0; turn < SCHEDULE_MAX_TURNS; turn++)
        list_each (struct runner, runner, active)
            if (turn < runner->share.turns && !runner->cell->row->fault)
                keep_turn(runner, take_quiet_turn(rounds, runner), turn);
    list_each (struct runner, runner, active)
        add_samples(runner);
}

/* Each round has new workers, so that the luck of where a process's pages fall averages out. */
static void time_round(struct rounds *rounds)
{
    TEXT_SCOPE;
    const struct run *run = rounds->run;
    progress_show("timing, round", rounds->finished + 1, 0);
    for (guint i = 0; i < run->allocators; i++)
        rounds->runners[i].timer = timer_new(run->timing.touches);
    for (guint trace = 0; trace < run->traces; trace++)
        time_trace(rounds, trace);
    for (guint i = 0; i < run->allocators; i++)
        g_clear_pointer(&rounds->runners[i].timer, timer_free);
    rounds->finished++;
}

static double interval_factor(const struct entry *entry)
{
    return entry->kops_ci ? g_array_index(entry->kops_ci, double, 1) / entry->kops : NAN;
}

/* Brings the runner's pace and its entry up to date. */
static struct standing review(const struct rounds *rounds, struct runner *runner)
{
    const struct run *run = rounds->run;
    double ops = 0, top_kops = run->results->scoring.kops_max;
    runner->round_ns = 0;
    for (guint trace = 0; trace < run->traces; trace++) {
        const struct cell *cell = run_cell(run, runner->allocator, trace);
        runner->round_ns += cell->row->fault ? 0 : (double)cell->pass_ns;
        ops += (double)cell->row->ops;
    }
    run_score(run, runner->allocator);
    const struct entry *entry = run_entry(run, runner->allocator);
    double kops = rounds->finished ? entry->kops : 1e6 * ops / runner->round_ns;
    runner->needs_precision = schedule_needs_precision(&run->timing, kops / top_kops);
    /* A busy machine does not cut the rounds short, and an allocator that sleeps cannot drag them
     * out. */
    return (struct standing){.rounds = rounds->finished,
                             .rivals = run->allocators - 1,
                             .spent_secs = (double)MAX(runner->cpu_ns, runner->wall_ns / 20) / 1e9,
                             .has_valid_trace = runner->round_ns > 0,
                             .is_valid = entry->valid,
                             .interval_factor = interval_factor(entry),
                             .doubt_points = score_doubt(run->results, entry),
                             .times_top_speed = entry->kops / top_kops};
}

static bool wants_round(const struct rounds *rounds)
{
    bool goes_on = false;
    for (guint i = 0; i < rounds->run->allocators; i++) {
        struct runner *runner = &rounds->runners[i];
        if (runner->is_done)
            continue;
        struct standing standing = review(rounds, runner);
        enum wish wish = schedule_wish(&rounds->run->timing, &standing);
        runner->is_done = wish == WISH_STOP;
        goes_on = goes_on || wish == WISH_MORE;
    }
    return goes_on;
}

static void forget_samples(const struct run *run, guint allocator)
{
    list_each (struct row, row, run_entry(run, allocator)->traces) {
        g_clear_pointer(&row->samples, g_array_unref);
        g_clear_pointer(&row->yardstick_secs, g_array_unref);
    }
}

/* A neighbour can only slow an allocator down. So each that looks far too fast for that to matter
 * has one round beside the others, which is kept if it bears that out. */
static void screen(size_t index, void *context)
{
    struct rounds *all = context;
    struct runner *runner = &all->runners[index];
    struct rounds own = {.run = all->run};
    if (!review(&own, runner).is_valid || runner->needs_precision)
        return;
    runner->timer = timer_new(own.run->timing.touches);
    for (guint trace = 0; trace < own.run->traces; trace++) {
        runner->cell = run_cell(own.run, runner->allocator, trace);
        begin_trace(&own, runner, 0);
        if (!keep_turn(runner, timer_turn(runner->timer, runner->share.passes), 0))
            break;
        add_samples(runner);
    }
    g_clear_pointer(&runner->timer, timer_free);
    own.finished = 1;
    runner->is_done = !review(&own, runner).is_valid || !runner->needs_precision;
    if (!runner->is_done)
        forget_samples(own.run, runner->allocator);
}

static double time_loop(struct rounds *rounds)
{
    const GPtrArray *traces = rounds->run->inputs->traces.list;
    const struct trace *trace = traces->pdata[0];
    list_each (const struct trace, other, traces)
        if (labs((long)other->op_count - 20000) < labs((long)trace->op_count - 20000))
            trace = other;
    return timer_loop_ns(trace);
}

static void warn_of_noise(const struct rounds *rounds)
{
    const struct entry *worst = NULL;
    list_each (const struct entry, entry, rounds->run->results->allocators)
        if (interval_factor(entry) > (worst ? interval_factor(worst) : NOISY))
            worst = entry;
    if (!worst && rounds->shared_turns > rounds->quiet_turns)
        note("another program or virtual machine shared the core for most of the run, so Kops may "
             "be well below a quiet run's; raise --time to wait longer");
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
    g_autofree struct runner *runners = g_new0(struct runner, run->allocators);
    for (guint i = 0; i < run->allocators; i++)
        runners[i].allocator = i;
    struct rounds rounds = {.run = run, .runners = runners};
    if (run->timing.purpose == FOR_GRADES)
        parallel_for(run->allocators, screen, &rounds);
    core_begin(&rounds.core, schedule_patience_secs(&run->timing, run->allocators));
    while (wants_round(&rounds))
        time_round(&rounds);
    if (rounds.finished)
        run->results->machine.loop_ns = time_loop(&rounds);
    core_end(&rounds.core);
    progress_clear();
    if (run->timing.purpose == FOR_FIGURES)
        warn_of_noise(&rounds);
}
