#include "report/charts.h"
#include "model/contest.h"
#include "report/chart_program.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

static bool has_util(const struct entry *entry) { return isfinite(entry->util); }
static bool has_kops(const struct entry *entry) { return isfinite(entry->kops); }
static bool has_both(const struct entry *entry) { return has_util(entry) && has_kops(entry); }

static bool has_index(const struct entry *entry)
{
    return entry->perf_index && !entry_is_resident(entry);
}

static bool has_timeline(const struct entry *entry)
{
    return entry->usage->timeline_secs && entry->usage->timeline_secs->len;
}

static bool has_usage(const struct entry *entry)
{
    return isfinite(entry->usage->gauges[PEAK_MEMORY].value + entry->usage->gauges[CPU_TIME].value);
}

static bool has_any(const struct entry *entry) { return entry->valid; }

static bool is_of_program(const struct results *results) { return results->program; }
static bool is_of_replays(const struct results *results) { return !results->program; }

enum { MEMORY_KIND = 4 };
static const struct kind {
    const char *name, *measure;
    bool (*has_value)(const struct entry *entry);
    void (*fill)(const struct chart *chart);
    bool (*applies)(const struct results *results);
} kinds[] = {
    {"pareto", "throughput to set against utilization", has_both, chart_pareto, is_of_replays},
    {"utilization", "utilization", has_util, chart_utilization, is_of_replays},
    {"throughput", "throughput", has_kops, chart_throughput, is_of_replays},
    {"index", "perf index", has_index, chart_index, is_of_replays},
    [MEMORY_KIND] = {"memory", "memory over time", has_timeline, chart_memory, is_of_program},
    {"memory_cpu", "CPU time", has_usage, chart_memory_cpu, is_of_program},
    {"sweep", "figure", has_any, chart_sweep, chart_has_sweep},
};

/* NULL if there is nothing to draw. */
static struct figure *build(const struct kind *kind, const char *name,
                            const struct results *results)
{
    if (!kind->applies(results))
        return NULL;
    g_autoptr(GPtrArray) series =
        (results->program ? chart_rows : chart_series)(results, kind->has_value);
    if (!series->len)
        return NULL;
    struct figure *figure = figure_new(name, text_format("%s.gp", kind->name));
    kind->fill(&(struct chart){results, series, figure, kind->measure});
    return figure;
}

static const char *why_empty(const struct kind *kind, const struct results *results)
{
    list_each (const struct entry, entry, results->allocators)
        if (entry->valid)
            return isnan(results->settings.time) && !has_kops(entry)
                       ? "the run was not timed"
                       : text_format("no allocator has a measured %s", kind->measure);
    return "every allocator faulted";
}

static const char *memory_name(guint index)
{
    return index ? text_format("memory_%u", index + 1) : "memory";
}

/* Memory over time for each trace that has cold rows. Returns how many there are. */
static guint add_contests(const struct results *results, GPtrArray *figures, GPtrArray *drawn)
{
    g_autoptr(GPtrArray) contests = contests_of(results);
    guint count = 0;
    list_each (const struct contest, contest, contests) {
        const struct kind *kind = &kinds[MEMORY_KIND];
        struct figure *figure = build(kind, memory_name(count), &contest->results);
        if (figure) {
            list_add(figures, figure);
            list_add(drawn, memory_name(count++));
        }
    }
    return count;
}

bool charts_draw(const struct results *results, const char *folder, GPtrArray *drawn,
                 GError **error)
{
    g_autoptr(GPtrArray) figures = g_ptr_array_new_with_free_func((GDestroyNotify)figure_free);
    guint memories = add_contests(results, figures, drawn);
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
        struct figure *figure = build(kind, kind->name, results);
        list_add(figures, figure);
        list_add(drawn, figure ? kind->name : NULL);
    }
    if (!gnuplot_render(figures, folder, error))
        return false;
    for (const struct kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++)
        if (!list_has(drawn, kind->name)) {
            if (kind->applies(results))
                note("no %s chart: %s", kind->name, why_empty(kind, results));
            gnuplot_remove(kind->name, folder);
        }
    for (guint i = MAX(memories, 1);
         path_is_file(path_join(folder, text_format("%s.vars", memory_name(i)))); i++)
        gnuplot_remove(memory_name(i), folder);
    return true;
}
