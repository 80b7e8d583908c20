#include "grade/overview.h"
#include "grade/gradebook.h"
#include "grade/overview_charts.h"
#include "model/score.h"
#include "report/html.h"
#include "report/views.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

#define TITLE "Class results"
enum { LARGE_STATIC_BYTES = 1024 };

const struct output_kind overview_file = {"a class's report", "<!DOCTYPE html>.*<title>" TITLE "<"};

static const char *points_cell(double points)
{
    return isnan(points) ? "-" : text_format("%g", round(100 * points) / 100);
}

static void add_summary(const struct results *terms, const GPtrArray *entries, GString *out)
{
    g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(double));
    double full = scoring_points(&terms->scoring, 100, terms->traces->len), sum = 0;
    guint valid = 0;
    list_each (const struct entry, entry, entries) {
        valid += entry->valid;
        if (!isnan(entry->points)) {
            g_array_append_vals(points, &entry->points, 1);
            sum += entry->points;
        }
    }
    html_add(out, "<p>", view_heading(terms), "</p>");
    g_string_append_printf(out, "<p>%s: %u valid, %u with a fault.</p>\n",
                           text_counted(entries->len, "submission"), valid, entries->len - valid);
    if (isnan(terms->settings.time) || terms->scoring.withheld || !points->len)
        return;
    g_string_append_printf(out, "<h2>Scores</h2>\n<p>Out of %g: median %s, mean %s.</p>\n", full,
                           points_cell(stats_median((double *)points->data, points->len)),
                           points_cell(sum / points->len));
    overview_chart_scores(points, full, out);
}

static const char *reasons_to_look(const struct results *results, const struct entry *entry)
{
    g_autoptr(GPtrArray) reasons = g_ptr_array_new();
    int64_t limit = results->scoring.static_limit;
    double doubt = score_doubt(results, entry);
    list_add(reasons, *gradebook_note(entry) ? gradebook_note(entry) : NULL);
    if (doubt > GRADE_DOUBT_POINTS / 2)
        list_add(reasons, text_format("its timing is uncertain by %.1f points", doubt));
    if (entry->static_bytes > (limit >= 0 ? limit : LARGE_STATIC_BYTES))
        list_add(reasons, text_format("it has %s of static data",
                                      text_counted((uint64_t)entry->static_bytes, "byte")));
    list_add(reasons, view_checked_time(entry) ? "it does less work when it is timed" : NULL);
    return text_join(reasons, "; ");
}

static void add_looks(const GPtrArray *graded, GString *out)
{
    guint count = 0;
    g_string_append(out, "<h2>Rows that need a look</h2>\n");
    list_each (const struct results, results, graded) {
        const struct entry *entry = results->allocators->pdata[0];
        const char *reasons = reasons_to_look(results, entry);
        if (!*reasons)
            continue;
        html_add(out, count++ ? "<li><b>" : "<ul><li><b>", entry->name, "</b>:");
        html_add(out, "", reasons, "</li>");
    }
    g_string_append(out, count ? "</ul>\n" : "<p>None.</p>\n");
}

static const char *count_cell(guint count) { return count ? text_count(count) : ""; }

/* A column for each kind. The table leaves out the empty ones. */
static void add_faults(const struct results *terms, const GPtrArray *entries, GString *out)
{
    guint traces = terms->traces->len, faulty = 0;
    g_autofree guint(*counts)[FAULT_KINDS] = g_malloc0_n(traces + 1, sizeof *counts);
    list_each (const struct entry, entry, entries) {
        for (guint i = 0; i < traces; i++) {
            const struct fault *fault = ((const struct row *)entry->traces->pdata[i])->fault;
            if (fault && !fault_is_everywhere(fault))
                counts[i + 1][fault->kind]++;
        }
        if (!entry->valid)
            counts[0][entry_first_fault(entry)->fault->kind]++;
        faulty += !entry->valid;
    }
    if (!faulty)
        return;
    const char *cells[FAULT_KINDS] = {"trace"};
    for (enum fault_kind kind = 1; kind < FAULT_KINDS; kind++)
        cells[kind] = fault_name(&(struct fault){.kind = kind});
    struct table *table =
        table_new_with(text_format("l%s", text_take(g_strnfill(FAULT_KINDS - 1, 'r'))), cells);
    for (guint i = 0; i <= traces; i++) {
        const struct trace_source *source = i ? terms->traces->pdata[i - 1] : NULL;
        cells[0] = source ? text_format("%s%s", source->name, source->hidden ? " (hidden)" : "")
                          : "first fault, on any trace";
        for (enum fault_kind kind = 1; kind < FAULT_KINDS; kind++)
            cells[kind] = count_cell(counts[i][kind]);
        table_add_row(table, cells);
    }
    table_as_html(table, g_string_append(out, "<h2>Faults, by kind and trace</h2>\n"));
}

static void add_rows(const GPtrArray *entries, GString *out)
{
    struct table *table = table_new("llrrrrll", "name", "id", "points", "util", "Kops",
                                    "static bytes", "fault", "file");
    list_each (const struct entry, entry, entries) {
        const struct row *faulty = entry_first_fault(entry);
        table_add(table, entry->name, entry->handin->id ? entry->handin->id : "",
                  points_cell(entry->points), cell_percent(entry->util), cell_whole(entry->kops),
                  cell_whole((double)entry->static_bytes), faulty ? fault_name(faulty->fault) : "",
                  entry->handin->file);
    }
    table_as_html(table, g_string_append(out, "<h2>Every submission</h2>\n"));
}

void overview_as_html(const GPtrArray *graded, GString *out)
{
    TEXT_SCOPE;
    const struct results *terms = graded->pdata[0];
    g_autoptr(GPtrArray) entries = g_ptr_array_new();
    list_each (const struct results, results, graded)
        list_add(entries, results->allocators->pdata[0]);
    html_begin(out, TITLE);
    add_summary(terms, entries, out);
    overview_chart_tradeoff(entries, terms->scoring.kops_max, out);
    add_faults(terms, entries, out);
    add_looks(graded, out);
    add_rows(entries, out);
    g_string_append(out, "</html>\n");
}
