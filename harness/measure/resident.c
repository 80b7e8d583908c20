#include "measure/resident.h"
#include "model/contest.h"
#include "model/judge.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/text.h"
#include <math.h>
#include <unistd.h>

enum { COARSE_BELOW_BYTES = 1 << 20, LEAST_PASSES = 3, MOST_PASSES = 12 };
#define STEADY 1.02         /* an interval that needs no more passes */
#define SPARE_NS 1500000000 /* for passes beyond the least */

static bool is_too_long_to_pace(struct subject subject)
{
    return trace_duration_secs(subject.trace) > terms_timeout(subject.terms);
}

/* NULL if its passes give a figure. */
static const char *why_uncounted(struct subject subject, const struct replay *replay)
{
    const struct trace *trace = subject.trace;
    bool is_cold = replay->curve.bytes;
    if (!replay->startup_bytes)
        return "this system has no /proc/self/smaps_rollup";
    if (replay->has_unwritten_pages)
        return "this machine has too little memory to write all of its blocks";
    if (is_cold ? replay->footprint_bytes < trace->written_peak_bytes / 100 * 99
                : replay->footprint_bytes + replay->startup_bytes < trace->peak_bytes)
        return "its payloads are in shared or file-backed memory, which is not counted";
    if (replay->curve.has_own_threads && is_too_long_to_pace(subject))
        return text_format("it has threads of its own, so a pass takes as long as the recording; "
                           "allow that with --timeout %.0f",
                           ceil(trace_duration_secs(trace)));
    return NULL;
}

static bool needs_pace(struct subject subject, const struct replay *replay)
{
    return replay->curve.has_own_threads && subject.trace->duration_ms;
}

struct replay resident_survey(struct subject subject, uint64_t *levels, GError **error)
{
    struct replay replay = replay_cold(subject, false, levels);
    const char *reason = replay.fault ? NULL : why_uncounted(subject, &replay);
    if (reason)
        error_set(error, "%s has no figures on %s: %s", subject.plugin->name, subject.trace->name,
                  reason);
    if (reason || replay.fault || !needs_pace(subject, &replay))
        return replay;
    replay_clear(&replay);
    return replay_cold(subject, true, levels);
}

static void add_pass(struct usage *usage, const struct curve *curve)
{
    gauge_add(&usage->gauges[PEAK_MEMORY], (double)curve->peak_bytes);
    gauge_add(&usage->gauges[END_MEMORY], fmax((double)curve->end_bytes, 1));
    if (curve->mean_bytes)
        gauge_add(&usage->gauges[MEAN_MEMORY], (double)curve->mean_bytes);
    for (size_t i = 0; i < G_N_ELEMENTS(cold_quantities); i++)
        judge_gauge(&usage->gauges[cold_quantities[i]]);
    if (curve->bytes->len && judge_is_more_typical(usage, (double)curve->peak_bytes))
        usage_set_timeline(usage, g_array_ref(curve->secs), g_array_ref(curve->bytes));
}

static bool is_steady(const struct usage *usage)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cold_quantities); i++) {
        const struct gauge *gauge = &usage->gauges[cold_quantities[i]];
        if (gauge->ci && g_array_index(gauge->ci, double, 1) > STEADY * gauge->value)
            return false;
    }
    return true;
}

static bool have_agreed(const struct usage *usage)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cold_quantities); i++) {
        const GArray *samples = usage->gauges[cold_quantities[i]].samples;
        if (samples && g_array_index(samples, double, 0) != g_array_index(samples, double, 1))
            return false;
    }
    return true;
}

static bool wants_pass(const struct usage *usage, uint64_t start_ns)
{
    guint count = gauge_count(&usage->gauges[PEAK_MEMORY]);
    if (count == 2 && have_agreed(usage))
        return false;
    return count < LEAST_PASSES ||
           (count < MOST_PASSES && !is_steady(usage) && clock_now_ns() - start_ns < SPARE_NS);
}

void resident_repeat(struct cell *cell)
{
    struct subject subject = cell->subject;
    if (!subject_is_cold(subject) || cell->replay.fault ||
        why_uncounted(cell->subject, &cell->replay))
        return;
    bool is_paced = needs_pace(subject, &cell->replay);
    cell->usage = schema_new(&cold_usage_schema);
    if (!is_paced)
        add_pass(cell->usage, &cell->replay.curve);
    else if (trace_duration_secs(subject.trace) > 1)
        note(
            "%s has threads of its own, so it replays %s at the recorded pace: about %.0f s in all",
            subject.plugin->name, subject.trace->name,
            LEAST_PASSES * trace_duration_secs(subject.trace));
    for (uint64_t start_ns = clock_now_ns(); wants_pass(cell->usage, start_ns);) {
        g_auto(Replay) again = replay_cold(subject, is_paced, NULL);
        if ((cell->replay.fault = g_steal_pointer(&again.fault)))
            return;
        add_pass(cell->usage, &again.curve);
    }
}

/* Pages that were resident from the start can hold a small trace, and they count too. */
static uint64_t growth_of(const struct cell *cell)
{
    uint64_t page = (uint64_t)getpagesize(), peak = cell->subject.trace->peak_bytes;
    return MAX(cell->replay.footprint_bytes, (peak + page - 1) / page * page);
}

static char *use_line(const struct entry *entry, struct subject subject)
{
    const char *preload = g_strcmp0(entry->id, "glibc") == 0
                              ? NULL
                              : plugin_lasting_name(subject.plugin, entry->served_by);
    return g_strdup(entry_use_line(entry, preload, contest_command(&subject.trace->witness)));
}

void resident_fill_row(struct entry *entry, struct cell *cell)
{
    const struct trace *trace = cell->subject.trace;
    const struct replay *replay = &cell->replay;
    struct row *row = cell->row;
    bool is_cold = subject_is_cold(cell->subject);
    uint64_t peak = is_cold ? trace->written_peak_bytes : trace->peak_bytes, bytes = 0;
    row->method = is_cold ? METHOD_COLD : METHOD_PLAIN;
    row->threads_merged = trace->merged_threads > 1;
    row->written_bytes = is_cold ? (int64_t)peak : -1;
    row->usage = g_steal_pointer(&cell->usage);
    if (replay->fault)
        return;
    row->util_coarse = peak < COARSE_BELOW_BYTES;
    entry->startup_bytes = replay->startup_bytes ? (int64_t)replay->startup_bytes : -1;
    entry->served_by = replay->served_by;
    const char *reason = why_uncounted(cell->subject, &cell->replay);
    if (reason)
        note("%s has no utilization on %s: %s", entry->name, trace->name, reason);
    else
        bytes =
            is_cold ? (uint64_t)llround(row->usage->gauges[PEAK_MEMORY].value) : growth_of(cell);
    if (row->usage)
        row->usage->use = use_line(entry, cell->subject);
    row_set_heap(row, peak, bytes);
}
