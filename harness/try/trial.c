#include "try/trial.h"
#include "model/judge.h"
#include "plugin/preload.h"
#include "try/attempt.h"
#include "try/field.h"
#include "try/preload/counter.h"
#include "try/proof.h"
#include "try/race.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/machine.h"
#include "util/parallel.h"
#include "util/progress.h"
#include <math.h>
#include <sys/wait.h>

#define DEFAULT_TIME 60.0
#define FIRST_TIMEOUT 600.0

struct trial {
    struct results *results;
    const GPtrArray *contenders;
    struct input *input;
    double timeout_secs;
    bool crashes_anyway; /* some process of it does under glibc, and the command succeeds */
};

static struct contender *glibc_of(const struct trial *trial) { return trial->contenders->pdata[0]; }

static struct expectation expectation_of(const struct contender *contender)
{
    return (struct expectation){contender->library, contender->preload,
                                plugin_variables(contender->plugin)};
}

static bool make(struct trial *trial, struct attempt *attempt, GError **error)
{
    attempt->program = trial->results->program;
    attempt->input = trial->input;
    attempt->timeout_secs = trial->timeout_secs;
    trial->results->program->total_runs++;
    return attempt_make(attempt, error);
}

/* SIGKILL comes from outside, as when the machine is short of memory. So it counts only if it comes
 * again. */
static bool make_unless_killed(struct trial *trial, struct attempt *attempt, GError **error)
{
    if (!make(trial, attempt, error))
        return false;
    const struct account *account = attempt->task ? attempt->task->account : NULL;
    if (!account || !account->ended_by_itself || !WIFSIGNALED(account->wait_status) ||
        WTERMSIG(account->wait_status) != SIGKILL)
        return true;
    attempt_clear(attempt);
    attempt->failure = NULL;
    return make(trial, attempt, error);
}

static bool fails_under_glibc(const struct attempt *attempt, GError **error)
{
    return fail(error, "the command fails under glibc too, so there is nothing to compare: %s%s%s",
                attempt->failure, *attempt->output ? ". The end of its output:\n" : "",
                attempt->output);
}

/* The first run warms the caches, saves the input, and shows what kind of program this is. Its
 * figures are not used. */
static bool survey(struct trial *trial, GError **error)
{
    struct program *program = trial->results->program;
    const char *counter = preload_name(path_in_lib(COUNTER_FILE), error);
    if (!counter)
        return false;
    g_auto(GStrv) environment = contender_environment(glibc_of(trial), counter);
    struct expectation expectation = expectation_of(glibc_of(trial));
    expectation.preload = counter;
    g_auto(Attempt) attempt = {
        .environment = environment, .is_traced = true, .expectation = &expectation};
    progress_show("first run, under glibc:", 0, 1);
    if (!make(trial, &attempt, error) || !attempt.task)
        return !*error;
    const struct account *account = attempt.task->account;
    if (attempt.failure)
        return fails_under_glibc(&attempt, error);
    trial->crashes_anyway = account->trace.crash_signal;
    program->threaded = account->trace.has_threads;
    program->piped = !program->input && !input_is_empty(trial->input);
    if (isnan(trial->results->settings.timeout))
        trial->timeout_secs = ceil(10 + 20 * attempt.total_secs);
    list_each (struct contender, contender, trial->contenders)
        if (*account->trace.service.linked && !contender->preload)
            contender->preload = contender->library;
    return proof_of_service(account, program, error) && proof_of_use(account, program, error);
}

static void keep_timeline(struct usage *usage, const struct memory_account *memory)
{
    usage_set_timeline(usage, g_array_new(FALSE, FALSE, sizeof(double)),
                       g_array_new(FALSE, FALSE, sizeof(double)));
    for (unsigned i = 0; i < memory->point_count; i++) {
        double secs = (double)((i + 1) * memory->step_ns) / 1e9;
        double bytes = (double)MIN(memory->points[i], memory->peak_bytes);
        if (bytes > 0) {
            g_array_append_val(usage->timeline_secs, secs);
            g_array_append_val(usage->timeline_rss_bytes, bytes);
        }
    }
}

static void take_memory(struct program *program, struct usage *usage,
                        const struct memory_account *memory)
{
    double peak = fmax((double)memory->peak_bytes, 1);
    gauge_add(&usage->gauges[PEAK_MEMORY], peak);
    gauge_add(&usage->gauges[MEAN_MEMORY], CLAMP(round(memory->mean_bytes), 1, peak));
    if (judge_is_more_typical(usage, peak))
        keep_timeline(usage, memory);
    program->processes = MAX(program->processes, (int64_t)memory->processes);
    if (memory->processes > 1)
        program->sample_interval_secs = fmax(
            program->sample_interval_secs, (double)MAX(memory->interval_ns, MEMORY_TICK_NS) / 1e9);
}

/* A run that crashes early looks small and fast, so a row that has failed keeps no figures. */
static void disqualify(struct entry *entry, const struct attempt *attempt)
{
    struct usage *usage = schema_new(&usage_schema);
    usage->adapter = g_steal_pointer(&entry->usage->adapter);
    usage->failure = g_strdup(attempt->failure);
    usage->output = g_strdup(attempt->output);
    schema_free(&usage_schema, entry->usage);
    entry->usage = usage;
    entry->valid = false;
}

static bool run_once(struct trial *trial, const struct contender *contender, enum lap lap,
                     GError **error)
{
    TEXT_SCOPE;
    struct program *program = trial->results->program;
    struct usage *usage = contender->entry->usage;
    g_auto(GStrv) environment = contender_environment(contender, NULL);
    struct expectation expectation = expectation_of(contender);
    bool is_first = !gauge_count(&usage->gauges[PEAK_MEMORY]);
    g_auto(Attempt) attempt = {.environment = environment,
                               .is_traced = lap == LAP_MEMORY,
                               .expectation = is_first ? &expectation : NULL};
    if (!make_unless_killed(trial, &attempt, error) || !attempt.task)
        return !*error;
    const struct account *account = attempt.task->account;
    if (!attempt.failure && account->trace.crash_signal && !trial->crashes_anyway)
        attempt.failure =
            text_format("its process %s was ended by %s", text_name(account->trace.crashed),
                        attempt_signal_name(account->trace.crash_signal));
    if (attempt.failure && contender == glibc_of(trial))
        return fails_under_glibc(&attempt, error);
    if (attempt.failure) {
        disqualify(contender->entry, &attempt);
    } else if (lap == LAP_MEMORY) {
        take_memory(program, usage, &account->trace.memory);
    } else {
        gauge_add(&usage->gauges[CPU_TIME], fmax((double)account->cpu_ns / 1e9, 1e-6));
        gauge_add(&usage->gauges[WALL_TIME], fmax(attempt.wall_secs, 1e-6));
    }
    return attempt.failure || proof_of_service(account, program, error);
}

static bool run_lap(struct trial *trial, enum lap lap, unsigned round, GError **error)
{
    TEXT_SCOPE;
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    list_each (const struct contender, contender, trial->contenders)
        list_add(running, race_has(contender->entry) ? contender : NULL);
    for (guint i = 0; i < running->len && !tasks_are_interrupted(); i++) {
        progress_show(
            text_format("round %u, %s:", round + 1, lap == LAP_MEMORY ? "memory" : "time"), i + 1,
            running->len);
        if (!run_once(trial, running->pdata[(i + round) % running->len], lap, error))
            return false;
    }
    return true;
}

static bool run_rounds(struct trial *trial, bool drops_rows, GError **error)
{
    struct results *results = trial->results;
    bool is_on[LAPS] = {true, true};
    uint64_t start_ns = clock_now_ns();
    for (unsigned done = 1; (is_on[LAP_MEMORY] || is_on[LAP_TIME]) && !tasks_are_interrupted();
         done++) {
        for (enum lap lap = 0; lap < LAPS; lap++)
            if (is_on[lap] && !run_lap(trial, lap, done - 1, error))
                return false;
        judge_results(results);
        if (drops_rows && !tasks_are_interrupted())
            race_drop(results, done);
        bool has_time = (double)(clock_now_ns() - start_ns) / 1e9 < results->settings.time;
        for (enum lap lap = 0; lap < LAPS; lap++)
            is_on[lap] = is_on[lap] && race_wants_lap(results, lap, done, has_time);
    }
    return true;
}

static void announce(const struct results *results, bool drops_rows)
{
    const struct program *program = results->program;
    uint64_t rows = 0, least = 0, most = 0;
    list_each (const struct entry, entry, results->allocators)
        rows += entry->valid;
    for (enum lap lap = 0; lap < LAPS; lap++) {
        least += drops_rows ? rows - 1 + race_least_rounds(program, lap)
                            : rows * race_least_rounds(program, lap);
        most += rows * race_most_rounds(lap);
    }
    const char *command = text_name(program_command(program)),
               *field = text_counted(rows, "allocator");
    if (program->runs > 0)
        note("running %s %s times, under %s", command,
             text_count(1 + LAPS * rows * (uint64_t)program->runs), field);
    else
        note("running %s at least %s times, under %s; then more, up to %s, until the differences "
             "are clear or %g s have passed",
             command, text_count(1 + least), field, text_count(1 + most), results->settings.time);
}

static void describe_setting(struct results *results, const struct trial_options *options)
{
    struct program *program = results->program;
    results->scoring = scoring_csapp;
    results->settings.time = isnan(options->time) ? DEFAULT_TIME : options->time;
    results->settings.timeout = options->timeout;
    program->findings = texts_new();
    program->total_runs = 0;
    program->cores = (int64_t)parallel_cores();
    program->huge_pages = machine_huge_pages();
}

bool trial_run(struct results *results, const struct inputs *inputs,
               const struct trial_options *options, int *interruption, GError **error)
{
    struct program *program = results->program;
    describe_setting(results, options);
    g_auto(Input) input = {.stream = -1, .file = -1};
    g_autoptr(GPtrArray) contenders =
        input_begin(&input, program->input, error) ? field_enter(inputs, results, error) : NULL;
    if (!contenders ||
        (options->folder && !field_prepare_keeping(contenders, options->folder, error)))
        return false;
    struct trial trial = {results, contenders, &input,
                          isnan(options->timeout) ? FIRST_TIMEOUT : options->timeout, false};
    bool drops_rows = options->drops_rows && program->runs < 0 && race_is_crowded(contenders->len);
    tasks_begin();
    announce(results, drops_rows);
    bool has_run = survey(&trial, error) && run_rounds(&trial, drops_rows, error);
    progress_clear();
    *interruption = tasks_end();
    program->interrupted = *interruption != 0;
    judge_results(results);
    if (!has_run || (options->folder && !field_keep(contenders, options->folder, error)))
        return false;
    list_each (const struct contender, contender, contenders)
        if (contender->library)
            contender->entry->usage->use = g_strdup(contender_line(contender, program));
    return true;
}
