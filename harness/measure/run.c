#include "measure/run.h"
#include "measure/latency.h"
#include "measure/pools.h"
#include "measure/resident.h"
#include "measure/rounds.h"
#include "measure/work.h"
#include "model/judge.h"
#include "model/score.h"
#include "plugin/build.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/machine.h"
#include "util/parallel.h"
#include "util/progress.h"
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    OUTPUT_BYTES = 1 << 17, /* of an allocator's prints are shown, shared among its traces */

    LARGE_BYTES = 256 << 20,
};

static void describe_traces(const GPtrArray *traces, struct results *results)
{
    bool has_util = false, has_speed = false;
    list_each (const struct trace, trace, traces) {
        struct trace_source *source = trace_source_new();
        source->name = trace->name;
        source->hash = text_intern(text_format("%016" PRIx64, trace->hash));
        source->suite = trace->suite;
        source->hidden = trace->is_hidden;
        source->format = trace_format(trace);
        source->threads = trace_stated_threads(trace);
        source->duration_secs = trace_duration_secs(trace);
        source->program = witness_copy(&trace->witness);
        source->path =
            trace->suite || !trace->path ? NULL : text_intern(path_absolute(trace->path));
        bool is_weighted = results->scoring.trace_weights && trace->has_course_header &&
                           trace->header_first <= WEIGHT_SPEED;
        source->weight = is_weighted ? (int64_t)trace->header_first : WEIGHT_BOTH;
        has_util |= source->weight == WEIGHT_BOTH || source->weight == WEIGHT_UTIL;
        has_speed |= source->weight == WEIGHT_BOTH || source->weight == WEIGHT_SPEED;
        list_add(results->traces, source);
    }
    if (!has_util || !has_speed)
        note("no trace's weight counts toward %s, so there is no total and no perf index; -v shows "
             "each trace",
             has_util ? "speed" : "utilization");
}

struct results *run_describe(const struct inputs *inputs, const struct timing *timing)
{
    struct results *results = results_begin();
    results->scoring = inputs->terms.edition.scoring;
    results->settings = (struct settings){.time = timing->budget_secs,
                                          .timeout = terms_timeout(&inputs->terms),
                                          .heap_limit = inputs->terms.heap_limit,
                                          .pool = inputs->terms.pool_bytes,
                                          .touch = timing->touches,
                                          .work = timing->counts_work};
    results->suite = inputs->traces.name;
    describe_traces(inputs->traces.list, results);
    return results;
}

static void fill_row(struct entry *entry, struct cell *cell)
{
    const struct trace *trace = cell->subject.trace;
    struct replay *replay = &cell->replay;
    struct row *row = cell->row = row_new();
    row->name = trace->name;
    row->ops = trace->op_count;
    row->peak_bytes = (int64_t)trace->peak_bytes;
    if (entry_is_resident(entry))
        resident_fill_row(entry, cell);
    else if (subject_has_pool(cell->subject))
        pools_fill_row(cell);
    else
        row_set_heap(row, trace->peak_bytes, replay->footprint_bytes);
    row->fault = g_steal_pointer(&replay->fault);
    for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
        if (replay->emulated_kinds >> kind & 1) {
            row->emulated = row->emulated ? row->emulated : texts_new();
            texts_add(row->emulated, op_name(kind));
        }
    list_add(entry->traces, row);
}

struct checks {
    const struct run *run;
    struct cell **order;
    size_t count;
    atomic_size_t begun, done;
};

/* A cold pass may hold many times its live bytes, but so has the program. */
static bool is_large(struct subject subject)
{
    const struct trace *trace = subject.trace;
    if (!subject_is_cold(subject))
        return trace->peak_bytes > LARGE_BYTES;
    uint64_t bytes =
        MAX(trace->written_peak_bytes, (uint64_t)MAX(trace->witness.peak_rss_bytes, 0));
    return bytes > machine_available_bytes() / 4 / parallel_cores();
}

static void check_cell(struct checks *checks, struct cell *cell, struct child **kept)
{
    TEXT_SCOPE;
    const struct plugin *plugin = cell->subject.plugin;
    struct check_options options = checks->run->checks;
    options.kept = kept;
    options.output_cap = OUTPUT_BYTES / checks->run->traces;
    options.clocks_requests = checks->run->timing.extent != TIME_NOTHING &&
                              plugin->interface->has_simulated_heap && !plugin->item;
    /* Several of these at once could use up the memory that each was found to fit in. */
    static GMutex large;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn =
        is_large(cell->subject) ? g_mutex_locker_new(&large) : NULL;
    pools_size(cell);
    cell->replay = replay_check(cell->subject, &options);
    resident_repeat(cell);
    cell->pass_ns = cell->replay.pass_ns;
    progress_show("checking", ++checks->done, checks->count);
}

/* A sandbox has to end before the thread that started it. */
static void take_cells(size_t seat, void *context)
{
    (void)seat;
    struct checks *checks = context;
    struct child *kept = NULL;
    for (size_t index; (index = checks->begun++) < checks->count;)
        check_cell(checks, checks->order[index], &kept);
    replay_release(kept);
}

/* Checking a request takes as long as writing and reading a few thousand bytes of payload. */
static double effort_for(const struct cell *cell)
{
    return cell->subject.trace->op_count + cell->subject.trace->requested_bytes / 4096;
}

/* The longest go first; but a submission's go together, to share sandboxes. */
static int compare_cells(const void *a, const void *b)
{
    const struct cell *one = *(struct cell *const *)a, *other = *(struct cell *const *)b;
    if (one->subject.plugin != other->subject.plugin && one->subject.plugin->trust != TRUST_FULL)
        return one < other ? -1 : 1;
    double x = effort_for(one), y = effort_for(other);
    return (x < y) - (x > y);
}

static void check_cells(const struct run *run, struct cell *cells, size_t count)
{
    g_autofree struct cell **order = g_new(struct cell *, count + 1);
    for (size_t i = 0; i < count; i++)
        order[i] = &cells[i];
    qsort(order, count, sizeof *order, compare_cells);
    parallel_for(MIN(count, parallel_cores()), take_cells,
                 &(struct checks){.run = run, .order = order, .count = count});
    progress_clear();
}

/* A bundled allocator aligns to 16 at most, so a stricter scoring cannot judge it. */
void run_score(const struct run *run, guint allocator)
{
    const struct plugin *plugin = run_cell(run, allocator, 0)->subject.plugin;
    bool is_excused =
        plugin->origin == ORIGIN_BUNDLED && run->results->scoring.alignment > plugin->alignment;
    score_entry(run->results, run_entry(run, allocator),
                plugin->interface->basis == BASIS_BRK && !is_excused);
}

static void make_entry(struct run *run, guint allocator)
{
    struct entry *entry = plugin_describe(run_cell(run, allocator, 0)->subject.plugin);
    for (guint trace = 0; trace < run->traces; trace++)
        fill_row(entry, run_cell(run, allocator, trace));
    run->results->allocators->pdata[allocator] = entry;
    pools_mark_fixed_heap(run, allocator);
    run_score(run, allocator);
}

static struct run *check_some(const struct inputs *inputs, guint first, guint count,
                              struct check_options checks, const struct timing *timing)
{
    guint traces = inputs->traces.list->len;
    struct run *run = g_new(struct run, 1);
    *run = (struct run){.inputs = inputs,
                        .checks = checks,
                        .timing = *timing,
                        .allocators = count,
                        .traces = traces,
                        .cells = g_new0(struct cell, (size_t)count * traces),
                        .results = run_describe(inputs, timing)};
    for (guint i = 0; i < count * traces; i++)
        run->cells[i].subject = inputs_subject(inputs, first + i / traces, i % traces);
    check_cells(run, run->cells, (size_t)count * traces);
    g_ptr_array_set_size(run->results->allocators, (gint)count);
    for (guint i = 0; i < count; i++)
        make_entry(run, i);
    return run;
}

struct run *run_check(const struct inputs *inputs, struct check_options checks,
                      const struct timing *timing)
{
    return check_some(inputs, 0, inputs->plugins->len, checks, timing);
}

void run_free(struct run *run)
{
    for (guint i = 0; i < run->allocators * run->traces; i++)
        replay_clear(&run->cells[i].replay);
    results_free(run->results);
    g_free(run->cells);
    g_free(run);
}

void run_show_output(const struct run *run)
{
    for (guint i = 0; i < run->allocators * run->traces; i++) {
        const struct cell *cell = &run->cells[i];
        const char *output = cell->replay.output;
        if (output && *output) {
            note("%s printed this on %s:", cell->subject.plugin->name, cell->subject.trace->name);
            fprintf(stderr, "%s%s", output, g_str_has_suffix(output, "\n") ? "" : "\n");
        }
    }
}

/* The trace that failed goes first and alone: most faults are there at both word sizes. */
static bool check_narrow(const struct run *run, struct cell *cells, guint failed)
{
    check_cells(run, &cells[failed], 1);
    if (cells[failed].replay.fault)
        return false;
    check_cells(run, cells, failed);
    check_cells(run, &cells[failed + 1], run->traces - failed - 1);
    for (guint i = 0; i < run->traces; i++)
        if (cells[i].replay.fault)
            return false;
    return true;
}

/* The allocator's cells become `cells`, and its first fault the reason for that. */
static void adopt_narrow(struct run *run, guint allocator, struct cell *cells, guint failed)
{
    struct fault *fault = g_steal_pointer(&run_cell(run, allocator, failed)->row->fault);
    g_autofree char *message = fault->message;
    fault->message = g_strdup_printf("On %s: %s", cells[failed].subject.trace->name, message);
    entry_free(run_entry(run, allocator));
    for (guint i = 0; i < run->traces; i++) {
        struct cell wide = *run_cell(run, allocator, i);
        *run_cell(run, allocator, i) = cells[i];
        cells[i] = wide;
    }
    make_entry(run, allocator);
    run_entry(run, allocator)->fault_at_64 = fault;
}

static bool retry_at_32(struct run *run, struct inputs *inputs, guint allocator, GError **error)
{
    g_autoptr(Plugin) narrow = plugin_copy(inputs->plugins->pdata[allocator]);
    g_autoptr(GError) missing = NULL;
    if (!lab_require_word_size(32, &missing)) {
        note("%s may be written for 32 bit, but %s", narrow->name, missing->message);
        return true;
    }
    narrow->bits = 32;
    g_clear_pointer(&narrow->build_error, g_free);
    if (!plugin_build(narrow, &inputs->terms.edition, error))
        return false;
    guint failed = 0;
    while (!run_cell(run, allocator, failed)->row->fault)
        failed++;
    g_autofree struct cell *cells = g_new0(struct cell, run->traces);
    for (guint i = 0; i < run->traces; i++)
        cells[i].subject = subject_of(narrow, inputs->traces.list->pdata[i], &inputs->terms);
    if (check_narrow(run, cells, failed)) {
        adopt_narrow(run, allocator, cells, failed);
        plugin_free(inputs->plugins->pdata[allocator]);
        inputs->plugins->pdata[allocator] = g_steal_pointer(&narrow);
    }
    for (guint i = 0; i < run->traces; i++)
        replay_clear(&cells[i].replay);
    return true;
}

bool run_retry_at_32(struct run *run, struct inputs *inputs, GError **error)
{
    for (guint i = 0; i < run->allocators; i++) {
        const struct plugin *plugin = inputs->plugins->pdata[i];
        if (!run_entry(run, i)->valid && plugin->origin == ORIGIN_SOURCE && !plugin->lab.folder &&
            plugin->bits == 64 && !retry_at_32(run, inputs, i, error))
            return false;
    }
    return true;
}

struct results *run_finish(struct run *run)
{
    if (run->timing.extent != TIME_NOTHING)
        rounds_run(run);
    if (run->timing.has_latency)
        latency_measure(run);
    if (run->timing.counts_work)
        work_count(run);
    judge_replays(run->results);
    return g_steal_pointer(&run->results);
}

struct results *run_all(const struct inputs *inputs, const struct timing *timing)
{
    g_autoptr(Run) run = run_check(inputs, check_options_of(&inputs->terms), timing);
    run_show_output(run);
    return run_finish(run);
}

struct entry *run_alone(const struct inputs *inputs, guint allocator, const struct timing *timing)
{
    g_autoptr(Run) run = check_some(inputs, allocator, 1, check_options_of(&inputs->terms), timing);
    g_autoptr(Results) results = run_finish(run);
    return g_ptr_array_steal_index(results->allocators, 0);
}
