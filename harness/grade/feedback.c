#include "grade/feedback.h"
#include "model/schema.h"
#include "report/csv.h"
#include "report/score_view.h"
#include "report/views.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

static const struct entry *entry_of(const struct results *results)
{
    return results->allocators->pdata[0];
}

static double rounded(double number) { return isfinite(number) ? round(100 * number) / 100 : 0; }

static double score_of(const struct entry *entry) { return rounded(entry->points); }

void feedback_as_text(const struct results *results, GString *out)
{
    const struct entry *entry = entry_of(results);
    const struct perf_index *index = entry->perf_index;
    g_string_append_printf(out, "%s, %d bit\n%s\n\n", entry->name, (int)entry->bits,
                           view_heading(results));
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    score_notes(results, notes);
    if (*score_points_text(results, entry))
        g_string_append_printf(out, "Points: %s\n", score_points_text(results, entry));
    list_each (const char, sentence, notes)
        g_string_append_printf(out, "%s\n", sentence);
    if (index)
        g_string_append_printf(out,
                               "Perf index, from utilization and throughput: %s = %.1f/100\n\n",
                               scoring_spell(&results->scoring, index), index->total);
    else if (!entry->valid)
        g_string_append(out, "No perf index: the allocator has a fault, described below.\n\n");
    table_as_text(view_traces(results, entry), out);
    if (view_checked_time(entry))
        g_string_append_printf(out, "\n%s\n", view_checked_time(entry));
    view_faults(entry, out);
    if (!entry->valid)
        g_string_append(
            out, "\nIn those commands, put the paths of your own mm.c and traces. `bench check "
                 "mm.c` shrinks a fault to a few requests.\n");
}

static json_t *gradescope_test(const struct row *row)
{
    g_autoptr(GString) output = g_string_new(NULL);
    if (row->fault)
        view_fault(row->fault, output);
    else
        g_string_printf(output, "utilization %s, %s Kops", cell_percent(row->util),
                        cell_whole(row->kops));
    return json_pack("{ss ss ss ss}", "name", row->name, "status", row->fault ? "failed" : "passed",
                     "output", output->str, "output_format", "text");
}

/* Its default output format is HTML, which would run what an allocator's messages hold. */
void feedback_as_gradescope(const struct results *results, GString *out)
{
    const struct entry *entry = entry_of(results);
    g_autoptr(GString) text = g_string_new(NULL);
    feedback_as_text(results, text);
    json_t *tests = json_array();
    list_each (const struct row, row, entry->traces)
        json_array_append_new(tests, gradescope_test(row));
    json_auto_t *json =
        json_pack("{sf ss ss so s[{ss sf} {ss sf} {ss sf}]}", "score", score_of(entry), "output",
                  text->str, "output_format", "text", "tests", tests, "leaderboard", "name",
                  "perf index", "value", score_of(entry), "name", "utilization", "value",
                  rounded(100 * entry->util), "name", "Kops", "value", rounded(entry->kops));
    g_autofree char *dump = schema_dump(json);
    g_string_append(out, dump);
}

void feedback_as_autolab(const struct results *results, GString *out)
{
    const struct entry *entry = entry_of(results);
    g_string_append_printf(
        out, "{\"scores\": {\"Perf\": %.2f}, \"scoreboard\": [%.2f, %.2f, %.0f]}\n",
        score_of(entry), score_of(entry), rounded(100 * entry->util), rounded(entry->kops));
}

void feedback_grades_heading(GString *out)
{
    g_string_append(
        out,
        "name,valid,perf_index,util,kops,traces_valid,fault_kind,fault_trace,bits,static_bytes\n");
}

void feedback_grades_row(const struct results *results, GString *out)
{
    const struct entry *entry = entry_of(results);
    const struct row *faulty = entry_first_fault(entry);
    int64_t valid_count = 0;
    list_each (const struct row, row, entry->traces)
        valid_count += row->valid;
    csv_add_text(out, entry->name);
    csv_add_flag(out, entry->valid);
    csv_add_number(out, entry->perf_index ? entry->perf_index->total : NAN);
    csv_add_number(out, entry->util);
    csv_add_number(out, entry->kops);
    csv_add_whole(out, valid_count);
    csv_add_text(out, faulty ? fault_name(faulty->fault) : NULL);
    csv_add_text(out, faulty ? faulty->name : NULL);
    csv_add_whole(out, entry->bits);
    csv_add_whole(out, entry->static_bytes);
    csv_end_row(out);
}
