#include "report/changes_view.h"
#include "model/schema.h"
#include "report/program_view.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

static const char *moved(const char *before, const char *after)
{
    return g_str_equal(before, after) ? before : text_format("%s -> %s", before, after);
}

static const char *util_cell(double util, enum basis basis)
{
    return isnan(util)
               ? "-"
               : text_format("%.2f%%%s", 100 * util,
                             basis > BASIS_BRK ? text_format(" %s", basis_words[basis]) : "");
}

static const char *util_moved(const struct change *change, const struct movement *movement)
{
    return moved(util_cell(movement->util_old, change->util_basis_old),
                 util_cell(movement->util_new, change->util_basis_new));
}

static const char *index_cell(double index)
{
    return isnan(index) ? "-" : text_format("%.1f", index);
}

static const char *ratio_cell(const struct movement *movement)
{
    return isnan(movement->speed_ratio) ? "" : text_format("%.3fx", movement->speed_ratio);
}

/* Empty if it was not counted. */
static const char *count_moved(int64_t old, int64_t new)
{
    if (old < 0 || new < 0)
        return "";
    if (old == new || !old)
        return old == new ? "same" : text_format("0 -> %s", text_count((uint64_t) new));
    return text_format("%+.2f%%", 100 * ((double)new / (double)old - 1));
}

static struct table *program_table(const struct changes *changes)
{
    struct table *table = table_new("llrrl", "allocator", "", "old", "new", "new against old");
    list_each (const struct change, change, changes->allocators)
        for (enum quantity quantity = 0; quantity < MIN(change->figures->len, QUANTITIES);
             quantity++) {
            const struct shift *shift = change->figures->pdata[quantity];
            table_add(table, quantity ? "" : moved(change->old, change->new),
                      text_format("%s, %s", quantities[quantity].noun, program_unit(quantity)),
                      program_amount(quantity, shift->old), program_amount(quantity, shift->new),
                      program_difference(&shift->difference));
        }
    return table;
}

static struct table *summary_table(const struct changes *changes)
{
    list_each (const struct change, change, changes->allocators)
        if (change->figures->len)
            return program_table(changes);
    struct table *table = table_new("lrrrrrl", "allocator", "util", "perf index", "speed", "work",
                                    "copied", "verdict");
    list_each (const struct change, change, changes->allocators) {
        const struct movement *overall = &change->overall;
        table_add(table, moved(change->old, change->new ? change->new : "(gone)"),
                  util_moved(change, overall),
                  moved(index_cell(change->index_old), index_cell(change->index_new)),
                  ratio_cell(overall), count_moved(overall->work_old, overall->work_new),
                  count_moved(overall->copied_bytes_old, overall->copied_bytes_new),
                  change->failures->len ? "FAIL" : "ok");
    }
    return table;
}

/* One trace's resident memory has no interval, so it moves only if the whole has. */
static bool has_moved(const struct change *change, const struct movement *trace)
{
    return fabs(trace->util_new - trace->util_old) >= 5e-5 && change->util != VERDICT_UNCLEAR;
}

static GPtrArray *findings(const struct changes *changes, bool with_moves)
{
    GPtrArray *lines = g_ptr_array_new();
    list_each (const struct change, change, changes->allocators)
        list_each (const struct movement, trace, change->traces)
            if (with_moves && has_moved(change, trace))
                list_add(lines, text_format("moved: %s on %s, util %s", change->new, trace->name,
                                            util_moved(change, trace)));
    list_each (const struct change, change, changes->allocators)
        g_ptr_array_extend(lines, change->notes, NULL, NULL);
    list_each (const char, name, changes->added)
        list_add(lines, text_format("new: %s", name));
    list_each (const char, failure, changes->failures)
        list_add(lines, text_format("FAIL: %s", failure));
    list_each (const struct change, change, changes->allocators)
        list_each (const char, failure, change->failures)
            list_add(lines, text_format("FAIL: %s", failure));
    return lines;
}

static const char *verdict(const struct changes *changes)
{
    return changes->regressed ? "Regression." : "No regression.";
}

static void append_findings(const struct changes *changes, bool with_moves, GString *out)
{
    g_autoptr(GPtrArray) lines = findings(changes, with_moves);
    list_each (const char, line, lines)
        g_string_append_printf(out, "%s\n", line);
    g_string_append_printf(out, "%s\n", verdict(changes));
}

void changes_as_text(const struct changes *changes, GString *out)
{
    table_as_text(summary_table(changes), out);
    append_findings(changes, true, g_string_append_c(out, '\n'));
}

void changes_as_markdown(const struct changes *changes, GString *out)
{
    g_autoptr(GPtrArray) lines = findings(changes, true);
    g_string_append_printf(out, "### Allocator gate: %s\n\n",
                           changes->regressed ? "failed" : "passed");
    table_as_markdown(summary_table(changes), out);
    g_string_append_c(out, '\n');
    list_each (const char, line, lines)
        g_string_append_printf(out, "- %s\n", markdown_escape(line));
}

static void add_paired_row(struct table *table, const struct change *change,
                           const struct movement *movement)
{
    bool is_timed = movement->speed != VERDICT_NONE;
    table_add(table, movement->name, util_moved(change, movement),
              count_moved(movement->work_old, movement->work_new),
              is_timed ? cell_whole(movement->kops_old) : "",
              is_timed ? cell_whole(movement->kops_new) : "", ratio_cell(movement),
              is_timed ? text_format("%.3f-%.3f", movement->speed_low, movement->speed_high) : "",
              verdict_words[movement->speed]);
}

void changes_as_paired_text(const struct changes *changes, GString *out)
{
    const struct change *change = changes->allocators->pdata[0];
    const struct movement *overall = &change->overall;
    struct table *table = table_new("lrrrrrrl", "trace", "util", "work", "old Kops", "new Kops",
                                    "speed", "99% interval", "");
    list_each (const struct movement, trace, change->traces)
        add_paired_row(table, change, trace);
    if (change->traces->len > 1)
        add_paired_row(table, change, overall);
    table_as_text(table, out);
    const char *unjudged =
        isnan(overall->util_new - overall->util_old) ? "not measured" : "not comparable";
    g_string_append_printf(out, "\n%s against %s. Utilization: %s. Speed: %s.\n", change->new,
                           change->old, change->util ? verdict_words[change->util] : unjudged,
                           overall->speed ? verdict_words[overall->speed] : "not measured");
    if (overall->work_old >= 0)
        g_string_append_printf(
            out, "Work: %s steps. Copied: %s.\n",
            moved(text_count((uint64_t)overall->work_old), text_count((uint64_t)overall->work_new)),
            moved(text_size((uint64_t)overall->copied_bytes_old),
                  text_size((uint64_t)overall->copied_bytes_new)));
    append_findings(changes, false, out);
}

static void add_point(json_t *points, const struct entry *entry, const char *unit, double value)
{
    if (isfinite(value))
        json_array_append_new(points, json_pack("{ss ss sf}", "name",
                                                text_format("%s: %s", entry->name, unit), "unit",
                                                unit, "value", value));
}

char *results_as_action_benchmark(const struct results *results)
{
    json_auto_t *points = json_array();
    list_each (const struct entry, entry, results->allocators) {
        add_point(points, entry, "perf index", entry->perf_index ? entry->perf_index->total : NAN);
        add_point(points, entry, entry_is_resident(entry) ? "% util (resident)" : "% util",
                  100 * entry->util);
        add_point(points, entry, "Kops", entry->kops);
        for (enum quantity quantity = 0; entry->usage && quantity < QUANTITIES; quantity++)
            add_point(points, entry, quantities[quantity].key,
                      entry->usage->gauges[quantity].value);
    }
    return schema_dump(points);
}
