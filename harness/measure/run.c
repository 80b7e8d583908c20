#include "measure/run.h"
#include "measure/footprint.h"
#include "measure/latency.h"
#include "measure/machine.h"
#include "measure/rounds.h"
#include "measure/score.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/parallel.h"
#include "util/progress.h"
#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* An allocator's prints are shown up to this much, shared among its traces. */
enum { OUTPUT_BYTES = 1 << 17, COARSE_BELOW_BYTES = 1 << 20, LARGE_BYTES = 256 << 20 };

static void describe_traces(const struct plan *plan, struct results *results)
{
    bool has_util = false, has_speed = false;
    list_each (const struct trace, trace, plan->traces) {
        struct trace_source *source = trace_source_new();
        source->name = trace->name;
        source->hash = text_format("%016" PRIx64, trace->hash);
        source->suite = trace->suite;
        source->path = trace->suite || !trace->path ? NULL : path_absolute(trace->path);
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

struct results *run_describe(const struct plan *plan)
{
    struct results *results = results_new();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    results->schema = RESULTS_SCHEMA;
    results->version = BENCH_VERSION;
    results->date = text_take(g_date_time_format(now, "%FT%TZ"));
    machine_describe(&results->machine);
    results->scoring = plan->edition.scoring;
    results->settings = plan->settings;
    results->suite = plan->suite;
    describe_traces(plan, results);
    return results;
}

static struct entry *describe_plugin(const struct plugin *plugin)
{
    struct entry *entry = entry_new();
    entry->name = plugin->name;
    entry->family = plugin->family;
    entry->origin = plugin_origin_name(plugin);
    entry->id = plugin->item ? plugin->item->name : NULL;
    entry->path = plugin->path;
    entry->build = plugin->build;
    entry->bits = plugin->bits;
    entry->static_bytes = plugin->static_bytes;
    entry->settings = plugin_settings(plugin);
    entry->util_basis = plugin->interface == INTERFACE_LIBC ? "resident" : "brk";
    return entry;
}

/* Pages that were resident from the start can hold a small trace, and they count too. 0 if even
 * those cannot have held it: the payloads then lie in memory that is not counted. */
static uint64_t resident_footprint(const struct cell *cell)
{
    uint64_t page = (uint64_t)getpagesize(), peak = cell->trace->peak_bytes;
    if (cell->replay.is_uncounted) {
        note("%s has no utilization on %s: %s", cell->plugin->name, cell->trace->name,
             cell->replay.startup_bytes
                 ? "this machine has too little memory to write all of its blocks"
                 : "this system has no /proc/self/smaps_rollup");
        return 0;
    }
    if (cell->replay.footprint_bytes + cell->replay.startup_bytes >= peak)
        return MAX(cell->replay.footprint_bytes, (peak + page - 1) / page * page);
    note("%s has no utilization on %s: its payloads are in shared or file-backed memory, which is "
         "not counted",
         cell->plugin->name, cell->trace->name);
    return 0;
}

static void fill_row(struct entry *entry, struct cell *cell)
{
    const struct replay *replay = &cell->replay;
    struct row *row = cell->row = row_new();
    uint64_t peak = cell->trace->peak_bytes, footprint = replay->footprint_bytes;
    if (entry_is_resident(entry) && !replay->fault) {
        footprint = resident_footprint(cell);
        row->util_coarse = peak < COARSE_BELOW_BYTES;
        entry->startup_bytes = (int64_t)replay->startup_bytes;
        entry->served_by = path_absolute(replay->served_by);
    }
    row->name = cell->trace->name;
    row->ops = cell->trace->op_count;
    row->peak_bytes = (int64_t)peak;
    row->heap_bytes = footprint || !peak ? (int64_t)footprint : -1;
    row->util = footprint ? (double)peak / (double)footprint : NAN;
    row->fault = replay->fault;
    for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
        if (replay->emulated_kinds >> kind & 1) {
            row->emulated = row->emulated ? row->emulated : g_ptr_array_new();
            list_add(row->emulated, op_name(kind));
        }
    list_add(entry->traces, row);
}

struct checks {
    const struct plan *plan;
    struct cell **order;
    size_t count;
    atomic_size_t done;
};

static void check_cell(size_t index, void *context)
{
    struct checks *checks = context;
    struct cell *cell = checks->order[index];
    /* Several of these at once could use up the memory that each was found to fit in. */
    static GMutex large;
    g_autoptr(GMutexLocker) turn =
        cell->trace->peak_bytes > LARGE_BYTES ? g_mutex_locker_new(&large) : NULL;
    (void)turn;
    cell->replay = replay_check(checks->plan, cell->plugin, cell->trace,
                                OUTPUT_BYTES / checks->plan->traces->len);
    progress_show("checking", ++checks->done, checks->count);
}

static int longest_first(const void *a, const void *b)
{
    const struct cell *x = *(struct cell *const *)a, *y = *(struct cell *const *)b;
    return (x->trace->op_count < y->trace->op_count) - (x->trace->op_count > y->trace->op_count);
}

static void check_cells(const struct plan *plan, struct cell *cells, size_t count)
{
    g_autofree struct cell **order = g_new(struct cell *, count);
    for (size_t i = 0; i < count; i++)
        order[i] = &cells[i];
    qsort(order, count, sizeof *order, longest_first);
    parallel_for(count, check_cell, &(struct checks){.plan = plan, .order = order, .count = count});
    progress_clear();
}

/* A bundled allocator is checked at its own alignment, so a stricter scoring cannot judge it. */
void run_score(const struct run *run, guint allocator)
{
    const struct plugin *plugin = run->plan->plugins->pdata[allocator];
    bool is_excused =
        plugin->origin == ORIGIN_BUNDLED && run->results->scoring.alignment > BUNDLED_ALIGNMENT;
    score_entry(run->results, run->results->allocators->pdata[allocator],
                plugin->interface == INTERFACE_LAB && !is_excused);
}

static void make_entry(struct run *run, guint allocator)
{
    struct entry *entry = describe_plugin(run->plan->plugins->pdata[allocator]);
    for (guint trace = 0; trace < run->plan->traces->len; trace++)
        fill_row(entry, run_cell(run, allocator, trace));
    run->results->allocators->pdata[allocator] = entry;
    run_score(run, allocator);
}

void run_check(struct run *run, const struct plan *plan)
{
    guint allocators = plan->plugins->len, traces = plan->traces->len;
    GArray *cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    list_each (const struct plugin, plugin, plan->plugins)
        list_each (const struct trace, trace, plan->traces)
            g_array_append_vals(cells, &(struct cell){.plugin = plugin, .trace = trace}, 1);
    *run = (struct run){plan, run_describe(plan), (struct cell *)g_array_free(cells, FALSE)};
    check_cells(plan, run->cells, (size_t)allocators * traces);
    g_ptr_array_set_size(run->results->allocators, (gint)allocators);
    for (guint i = 0; i < allocators; i++)
        make_entry(run, i);
}

void run_show_output(const struct run *run)
{
    for (guint i = 0; i < run->plan->plugins->len * run->plan->traces->len; i++) {
        const struct cell *cell = &run->cells[i];
        const char *output = cell->replay.output;
        if (output && *output) {
            note("%s printed this on %s:", cell->plugin->name, cell->trace->name);
            fprintf(stderr, "%s%s", output, g_str_has_suffix(output, "\n") ? "" : "\n");
        }
    }
}

static bool retry_at_32(struct run *run, guint allocator, GError **error)
{
    const struct plan *plan = run->plan;
    struct plugin *plugin = plan->plugins->pdata[allocator], narrow = *plugin;
    struct entry *entry = run->results->allocators->pdata[allocator];
    narrow.bits = 32;
    narrow.build_error = NULL;
    g_autoptr(GError) missing = NULL;
    if (!lab_require_word_size(32, &missing)) {
        note("%s may be written for 32 bit, but %s", plugin->name, missing->message);
        return true;
    }
    if (!plugin_build(&narrow, &plan->edition, error))
        return false;

    /* A trace that failed goes first and alone: most faults are there at both word sizes. */
    guint count = plan->traces->len, failed = 0;
    while (!run_cell(run, allocator, failed)->row->fault)
        failed++;
    g_autofree struct cell *cells = g_new0(struct cell, count);
    for (guint i = 0; i < count; i++)
        cells[i] =
            (struct cell){.plugin = &narrow, .trace = plan->traces->pdata[(failed + i) % count]};
    check_cells(plan, cells, 1);
    if (!cells[0].replay.fault)
        check_cells(plan, cells + 1, count - 1);
    bool is_valid = true;
    for (guint i = 0; i < count; i++) {
        is_valid = is_valid && !cells[i].replay.fault;
        fault_free(cells[i].replay.fault);
    }
    if (!is_valid)
        return true;

    struct fault *fault = g_steal_pointer(&run_cell(run, allocator, failed)->row->fault);
    fault->message = text_format("On %s: %s", cells[0].trace->name, fault->message);
    entry_free(entry);
    *plugin = narrow;
    for (guint i = 0; i < count; i++)
        run_cell(run, allocator, (failed + i) % count)->replay = cells[i].replay;
    make_entry(run, allocator);
    entry = run->results->allocators->pdata[allocator];
    entry->fault_at_64 = fault;
    return true;
}

bool run_retry_at_32(struct run *run, GError **error)
{
    for (guint i = 0; i < run->plan->plugins->len; i++) {
        const struct plugin *plugin = run->plan->plugins->pdata[i];
        const struct entry *entry = run->results->allocators->pdata[i];
        if (!entry->valid && plugin->origin == ORIGIN_SOURCE && !plugin->lab.folder &&
            plugin->bits == 64 && !retry_at_32(run, i, error))
            return false;
    }
    return true;
}

struct results *run_finish(struct run *run)
{
    if (run->plan->bounds_memory)
        footprint_bound(run);
    if (!isnan(run->plan->settings.time))
        rounds_run(run);
    if (run->plan->latency)
        latency_measure(run);
    g_clear_pointer(&run->cells, g_free);
    return g_steal_pointer(&run->results);
}

struct results *run_plan(const struct plan *plan)
{
    struct run run;
    run_check(&run, plan);
    run_show_output(&run);
    return run_finish(&run);
}

struct entry *run_alone(const struct plan *plan, const struct plugin *plugin)
{
    g_autoptr(GPtrArray) plugins = g_ptr_array_new();
    list_add(plugins, plugin);
    struct plan alone = *plan;
    alone.plugins = plugins;
    struct run run;
    run_check(&run, &alone);
    RESULTS_AUTO *results = run_finish(&run);
    return g_ptr_array_steal_index(results->allocators, 0);
}
