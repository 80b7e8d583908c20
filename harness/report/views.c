#include "report/views.h"
#include "model/score.h"
#include "report/contest_view.h"
#include "report/pool_view.h"
#include "report/program_view.h"
#include "report/score_view.h"
#include "util/list.h"
#include "util/text.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool is_timed(const struct results *results) { return !isnan(results->settings.time); }

/* NULL unless all that were built with a course's flags have the same. */
static const char *shared_flags(const struct results *results)
{
    const char *shared = NULL;
    list_each (const struct entry, entry, results->allocators) {
        const char *flags = score_flags_text(entry);
        if (flags && shared && !g_str_equal(flags, shared))
            return NULL;
        shared = flags ? flags : shared;
    }
    return shared;
}

const char *view_heading(const struct results *results)
{
    uint64_t ops = 0;
    bool is_whole = true;
    const struct entry *first = results->allocators->pdata[0];
    list_each (const struct row, row, first->traces) {
        ops += (uint64_t)row->ops;
        is_whole &= row->ops >= 0;
    }
    guint count = results->traces->len;
    const char *flags = shared_flags(results);
    return text_format("Traces: %s (%s%s). Scoring: %s.%s CPU: %s.", results->suite,
                       count > 1 ? text_format("%u traces, ", count) : "",
                       is_whole ? text_counted(ops, "request") : "with hidden requests",
                       results->scoring.withheld ? "unknown" : results->scoring.name,
                       flags ? text_format(" Flags: %s.", flags) : "",
                       results->machine.cpu ? results->machine.cpu : "unknown");
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *pair[] = {*(struct entry *const *)a, *(struct entry *const *)b};
    double keys[2][5];
    for (int i = 0; i < 2; i++) {
        const struct entry *entry = pair[i];
        bool is_brk = !entry_is_resident(entry);
        memcpy(keys[i],
               (double[]){entry->valid, is_brk, entry->perf_index ? entry->perf_index->total : -1,
                          is_brk || isnan(entry->kops) ? entry->util : 0, entry->kops},
               sizeof keys[i]);
    }
    for (int k = 0; k < 5; k++)
        if (islessgreater(keys[0][k], keys[1][k]))
            return keys[0][k] > keys[1][k] ? -1 : 1;
    return 0;
}

GPtrArray *view_ranked(const struct results *results)
{
    GPtrArray *sorted = g_ptr_array_copy(results->allocators, NULL, NULL);
    g_ptr_array_sort(sorted, compare_entries);
    return sorted;
}

static const char *index_cell(const struct scoring *scoring, const struct entry *entry)
{
    const struct perf_index *index = entry->perf_index;
    if (!entry->valid)
        return text_format("fault: %s", fault_name(entry_first_fault(entry)->fault));
    if (entry->util_basis == BASIS_POOL)
        return "";
    return index ? text_format("%s = %2.0f/100", scoring_spell(scoring, index), index->total) : "-";
}

static const char *interval_cell(const struct entry *entry)
{
    if (!entry->kops_ci)
        return "";
    return text_format("%.1f%%",
                       100 * (g_array_index(entry->kops_ci, double, 1) / entry->kops - 1));
}

/* The ranks of the allocators whose paired speed ratio with this one may well be 1. */
static const char *ties_cell(const struct results *results, const GPtrArray *sorted,
                             const struct entry *entry)
{
    const char *ties = "";
    for (guint i = 0; i < sorted->len; i++) {
        const struct entry *other = sorted->pdata[i];
        struct estimate ratio = score_paired(results, other, entry, ALL_TRACES, 0.95);
        if (other != entry && fabs(log(ratio.value)) <= log(ratio.factor))
            ties = text_format("%s%s%u", ties, *ties ? "," : "", i + 1);
    }
    return ties;
}

static const char *basis_cell(const struct entry *entry)
{
    list_each (const struct row, row, entry->traces)
        if (row->threads_merged)
            return "resident, as one thread";
    return entry->util_basis > BASIS_BRK ? basis_words[entry->util_basis] : "";
}

static const char *work_cell(int64_t work) { return work < 0 ? "" : text_count((uint64_t)work); }
static const char *copied_cell(int64_t bytes)
{
    return bytes < 0 ? "" : text_size((uint64_t)bytes);
}

static const char *mib_cell(const struct entry *entry)
{
    const struct row *row = entry->traces->pdata[0];
    return entry_is_resident(entry) && entry->traces->len == 1 && row->heap_bytes > 0 && !row->usage
               ? program_amount(PEAK_MEMORY, (double)row->heap_bytes)
               : "";
}

struct table *view_ranking(const struct results *results)
{
    g_autoptr(GPtrArray) sorted = view_ranked(results);
    struct table *table =
        table_new("rlrrrlrrrrrrrl", "#", "allocator", "bits", "util", "MiB added", "", "Kops",
                  "+/-", "work", "copied", "perf index", "points", "static", "speed ties");
    for (guint rank = 0; rank < sorted->len; rank++) {
        const struct entry *entry = sorted->pdata[rank];
        table_add(table, entry->valid ? text_count(rank + 1) : "-", entry->name,
                  text_format("%" PRId64, entry->bits), cell_percent(entry->util), mib_cell(entry),
                  basis_cell(entry), is_timed(results) ? cell_whole(entry->kops) : "",
                  interval_cell(entry), work_cell(entry->work), copied_cell(entry->copied_bytes),
                  is_timed(results) || !entry->valid ? index_cell(&results->scoring, entry) : "",
                  is_timed(results) ? score_points_text(results, entry) : "",
                  entry->static_bytes < 0
                      ? ""
                      : text_format("%s B", cell_whole((double)entry->static_bytes)),
                  ties_cell(results, sorted, entry));
    }
    return table;
}

static const char *remarks_cell(const struct trace_source *source, const struct row *row)
{
    static const char *const weights[] = {"not scored", NULL, "scored on util only",
                                          "scored on Kops only"};
    g_autoptr(GPtrArray) remarks = g_ptr_array_new();
    if (row->fault)
        list_add(remarks, text_format("fault: %s", fault_name(row->fault)));
    list_add(remarks, source->weight <= WEIGHT_SPEED ? weights[source->weight] : NULL);
    list_add(remarks, row->util_coarse ? "util is mostly page rounding" : NULL);
    list_add(remarks, row->threads_merged ? "as one thread" : NULL);
    list_add(remarks, row->method == METHOD_COLD
                          ? text_format("cold; util is of %s written bytes",
                                        cell_whole((double)row->written_bytes))
                          : NULL);
    list_add(remarks, row->timed_in_check ? "timed in its check" : NULL);
    for (guint i = 0; row->emulated && i < row->emulated->len; i++)
        list_add(remarks, text_format("%s emulated", (const char *)row->emulated->pdata[i]));
    g_ptr_array_add(remarks, NULL);
    return text_take(g_strjoinv("; ", (char **)remarks->pdata));
}

struct table *view_traces(const struct results *results, const struct entry *entry)
{
    bool is_resident = entry_is_resident(entry);
    struct table *table =
        table_new("lrrrrrrrrl", "trace", "requests", "peak bytes",
                  is_resident                       ? "resident bytes"
                  : entry->util_basis == BASIS_POOL ? "pool bytes"
                                                    : "heap bytes",
                  is_resident ? "util (resident)" : "util", "secs", "Kops", "work", "copied", "");
    for (guint i = 0; i < entry->traces->len; i++) {
        const struct row *row = entry->traces->pdata[i];
        table_add(table, row->name, cell_whole((double)row->ops),
                  cell_whole((double)row->peak_bytes), cell_whole((double)row->heap_bytes),
                  cell_percent(row->util), isnan(row->secs) ? "" : text_format("%.6f", row->secs),
                  isnan(row->kops) ? "" : cell_whole(row->kops), work_cell(row->work),
                  copied_cell(row->copied_bytes), remarks_cell(results->traces->pdata[i], row));
    }
    if (entry->valid && entry->traces->len > 1)
        table_add(table, "overall", "", "", "", cell_percent(entry->util), "",
                  isnan(entry->kops) ? "" : cell_whole(entry->kops), work_cell(entry->work),
                  copied_cell(entry->copied_bytes), "");
    return table;
}

struct table *view_latency(const struct results *results)
{
    g_autoptr(GPtrArray) ranked = view_ranked(results);
    struct table *table = NULL;
    list_each (const struct entry, entry, ranked)
        list_each (const struct latency, latency, entry->latency) {
            if (!table)
                table = table_new("llrrrr", "allocator", "request", "count", "median ns", "99% ns",
                                  "worst ns");
            table->title = "Latency";
            table_add(table, entry->name, latency->request, text_count((uint64_t)latency->count),
                      text_count((uint64_t)latency->median_ns),
                      text_count((uint64_t)latency->p99_ns),
                      text_count((uint64_t)latency->worst_ns));
        }
    return table;
}

const char *view_checked_time(const struct entry *entry)
{
    unsigned count = 0;
    list_each (const struct row, row, entry->traces)
        count += row->timed_in_check;
    return count ? text_format(
                       "%s does less work when nothing writes its payloads, so on %s its time "
                       "is that of the checked pass.",
                       entry->name, text_counted(count, "trace"))
                 : NULL;
}

bool view_has_unnamed_settings(const struct entry *entry)
{
    guint named = 0;
    for (const char *at = entry->name; (at = strchr(at, '@')); at++)
        named++;
    return entry->settings && entry->settings->len > named;
}

static void note_merged_threads(const struct results *results, GPtrArray *notes)
{
    list_each (const struct trace_source, source, results->traces)
        if (source->format == 1 && source->threads > 1)
            list_add(
                notes,
                text_format("%s had %s, merged into one. Its figures are those of one thread, and "
                            "cannot choose an allocator; record it again.",
                            source->name, text_counted((uint64_t)source->threads, "thread")));
}

static void note_entry(const struct results *results, const struct entry *entry, GPtrArray *notes)
{
    if (entry->startup_bytes >= 0 && entry->served_by && !(entry->id && strchr(entry->name, '@')))
        list_add(notes,
                 text_format("%s is served by %s; %s were resident before the first request.",
                             entry->name, entry->served_by,
                             text_size((uint64_t)entry->startup_bytes)));
    if (view_has_unnamed_settings(entry))
        list_add(notes, text_format("%s ran with %s.", entry->name, entry_settings_text(entry)));
    if (score_flags_text(entry) && !shared_flags(results))
        list_add(notes, text_format("%s was built with %s.", entry->name, score_flags_text(entry)));
    list_add(notes, view_checked_time(entry));
    if (entry->valid && !entry->perf_index && entry->util_basis == BASIS_BRK &&
        !results->scoring.withheld && !isnan(entry->kops * entry->util * results->scoring.kops_max))
        list_add(notes,
                 text_format("%s has no index: it aligns to less than this scoring's %" PRId64
                             " bytes.",
                             entry->name, results->scoring.alignment));
}

GPtrArray *view_notes(const struct results *results)
{
    GPtrArray *notes = g_ptr_array_new();
    bool has_resident = false, has_brk = false, has_coarse = false, has_emulated = false;
    bool has_latency = false, has_speed = false, has_growth = false;
    bool has_ranking = !contest_is_all(results);
    list_each (const struct entry, entry, results->allocators) {
        *(entry_is_resident(entry) ? &has_resident : &has_brk) = true;
        has_latency |= entry->latency->len > 0;
        has_speed |= !isnan(entry->kops);
        list_each (const struct row, row, entry->traces) {
            has_growth |= entry_is_resident(entry) && row->method == METHOD_PLAIN;
            has_coarse |= row->util_coarse && row->method == METHOD_PLAIN;
            has_emulated |= row->emulated != NULL;
        }
    }
    score_notes(results, notes);
    pool_notes(results, notes);
    if (results->settings.work)
        list_add(notes, "work: the steps of its own code, from one branch to the next. copied: by "
                        "memcpy and memmove.");
    if (has_ranking && has_speed && !isnan(results->machine.loop_ns))
        list_add(notes,
                 text_format("+/- is the 95%% interval of Kops, which includes the replay loop's "
                             "%.1f ns a request%s.",
                             results->machine.loop_ns,
                             results->settings.touch ? " and writing every payload" : ""));
    if (has_latency)
        list_add(notes, "Each latency includes one reading of the clock.");
    if (has_growth)
        list_add(notes, "resident: peak live bytes over the peak growth of resident memory.");
    if (has_coarse)
        list_add(notes,
                 "On traces that peak below 1 MiB that is mostly page rounding; -v marks them.");
    if (has_resident)
        note_merged_threads(results, notes);
    contest_notes(results, notes);
    if (has_resident && has_brk)
        list_add(notes,
                 "A simulated heap makes no system calls and stays warm. Production allocators "
                 "pay for both, align to 16 and are thread-safe.");
    if (has_emulated)
        list_add(
            notes,
            "Where an allocator has no calloc, memalign or realloc, its malloc stood in; -v marks "
            "those traces.");
    list_each (const struct entry, entry, results->allocators)
        note_entry(results, entry, notes);
    return notes;
}

static void add_indented(const char *text, GString *out)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "  %s\n", *line);
}

void view_cause(const struct fault *fault, GString *out)
{
    if (fault->cause)
        add_indented(fault->cause, out);
    list_each (const struct suspect, suspect, fault->suspects)
        g_string_append_printf(out, "  %s %s, %s\n",
                               suspect == fault->suspects->pdata[0] ? "Suspects:" : "         ",
                               suspect->source, suspect->message);
    add_indented(fault->message, out);
}

void view_fault(const struct fault *fault, GString *out)
{
    view_cause(fault, out);
    for (guint i = 0; fault->backtrace && i < fault->backtrace->len; i++)
        g_string_append_printf(out, "    %s %s\n", i ? "called from" : "in",
                               (const char *)fault->backtrace->pdata[i]);
    if (fault->reproduce)
        g_string_append_printf(out, "  Reproduce:    %s\n", fault->reproduce);
    if (fault->debug)
        g_string_append_printf(out, "  Stop in gdb:  %s\n", fault->debug);
}

void view_faults(const struct entry *entry, GString *out)
{
    if (entry->fault_at_64) {
        g_string_append_printf(out,
                               "\n%s is reported at 32 bit, where it is valid. At 64 bit: %s\n",
                               entry->name, fault_name(entry->fault_at_64));
        view_fault(entry->fault_at_64, out);
    }
    const struct row *first = entry_first_fault(entry);
    if (!first)
        return;
    bool is_everywhere = fault_is_everywhere(first->fault);
    g_string_append_printf(out, "\n%s%s%s: %s\n", entry->name, is_everywhere ? "" : " on ",
                           is_everywhere ? "" : first->name, fault_name(first->fault));
    view_fault(first->fault, out);
    list_each (const struct row, row, entry->traces)
        if (row->fault && row != first && !is_everywhere)
            g_string_append_printf(
                out, "  Also on %s: %s%s\n", row->name, fault_name(row->fault),
                row->fault->line < 0 ? "" : text_format(" at line %" PRId64, row->fault->line));
}
