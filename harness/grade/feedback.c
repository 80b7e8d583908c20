#include "grade/feedback.h"
#include "model/schema.h"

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

static void add_handin(const struct handin *handin, GString *out)
{
    if (!handin->problem)
        g_string_append_printf(out, "File: %s\n", handin->file);
    if (handin->supersedes->len)
        g_string_append_printf(out, "In place of: %s\n", text_join(handin->supersedes, ", "));
    list_each (const char, sentence, handin->notes)
        g_string_append_printf(out, "Note: %s\n", sentence);
}

static void add_score(const struct results *results, const struct entry *entry, GString *out)
{
    const struct perf_index *index = entry->perf_index;
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    score_notes(results, notes);
    if (*score_points_text(results, entry))
        g_string_append_printf(out, "Points: %s\n", score_points_text(results, entry));
    list_each (const char, sentence, notes)
        g_string_append_printf(out, "%s\n", sentence);
    if (index)
        g_string_append_printf(out, "Perf index, from utilization and throughput: %s = %.1f/100\n",
                               scoring_spell(&results->scoring, index), index->total);
    else if (!entry->valid)
        g_string_append_printf(out, "No perf index: it is valid on %u of %s.\n",
                               entry_valid_traces(entry),
                               text_counted(entry->traces->len, "trace"));
    if (entry->static_bytes >= 0)
        g_string_append_printf(out, "Static data: %s\n",
                               text_counted((uint64_t)entry->static_bytes, "byte"));
}

/* What is wrong comes first, and an allocator that never ran has no table. */
void feedback_as_text(const struct results *results, GString *out)
{
    const struct entry *entry = entry_of(results);
    const struct row *faulty = entry_first_fault(entry);
    g_string_append_printf(out, "%s, %d bit\n%s\n", entry->name, (int)entry->bits,
                           view_heading(results));
    add_handin(entry->handin, out);
    if (entry->handin->problem)
        g_string_append_printf(out, "\nIt cannot be graded: %s.\n", entry->handin->problem);
    else
        view_faults(entry, out);
    if (faulty && faulty->fault->reproduce && !entry->handin->problem)
        g_string_append(
            out, "\nIn those commands, put the paths of your own mm.c and traces. `bench check "
                 "mm.c` shrinks a fault to a few requests.\n");
    add_score(results, entry, g_string_append_c(out, '\n'));
    if (!faulty || !fault_is_everywhere(faulty->fault))
        table_as_text(view_traces(results, entry), g_string_append_c(out, '\n'));
    if (view_checked_time(entry))
        g_string_append_printf(out, "\n%s\n", view_checked_time(entry));
}

static json_t *gradescope_test(const struct row *row)
{
    g_autoptr(GString) output = g_string_new(NULL);
    if (row->fault)
        view_fault(row->fault, output);
    else if (row->ops >= 0)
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
