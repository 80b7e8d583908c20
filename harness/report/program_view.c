#include "report/program_view.h"
#include "model/judge.h"
#include "report/table.h"
#include "report/views.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>
#include <string.h>

static const char *cores_of(const struct program *program)
{
    return text_counted((uint64_t)program->cores, "core");
}

const char *program_heading(const struct results *results)
{
    const struct program *program = results->program;
    return text_format("%s: %s. %s on %s of %s.", program->load ? "Server" : "Command",
                       text_name(program_command(program)),
                       text_counted((uint64_t)MAX(program->total_runs, 0), "run"),
                       cores_of(program),
                       results->machine.cpu ? results->machine.cpu : "an unknown CPU");
}

void program_failure(const struct entry *entry, GString *out)
{
    if (entry->valid)
        return;
    g_string_append_printf(out, "\n%s failed: %s.\n", entry->name, entry->usage->failure);
    g_auto(GStrv) lines = g_strsplit(entry->usage->output ? entry->usage->output : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(out, "  %s\n", *line);
}

const char *program_unit(enum quantity quantity)
{
    return quantities[quantity].is_memory ? "MiB" : "s";
}

const char *program_amount(enum quantity quantity, double value)
{
    if (isnan(value))
        return "-";
    if (quantities[quantity].is_memory)
        return text_format("%.*f", value < 1 << 20 ? 2 : 1, value / (1 << 20));
    return text_format("%.*f", value < 0.1 ? 4 : 3, value);
}

static const char *percent(const struct difference *difference, double ratio)
{
    return text_format("%+.*f", difference->high - difference->low < 0.1, 100 * (ratio - 1));
}

const char *program_difference(const struct difference *difference)
{
    const char *interval = text_format("(%s to %s)", percent(difference, difference->low),
                                       percent(difference, difference->high));
    if (difference->verdict == VERDICT_NONE)
        return "";
    if (difference->verdict != VERDICT_UNCLEAR)
        return text_format("%s%% %s", percent(difference, difference->ratio), interval);
    if (!(difference->high < 4 * difference->low))
        return "too few runs to tell";
    return difference->low > 1 || difference->high < 1
               ? "no clear difference"
               : text_format("no clear difference %s", interval);
}

static int compare_entries(const void *a, const void *b, void *quantity)
{
    const struct entry *one = *(struct entry *const *)a, *other = *(struct entry *const *)b;
    double x = gauge_of(one, *(enum quantity *)quantity)->value;
    double y = gauge_of(other, *(enum quantity *)quantity)->value;
    if (one->usage->dropped != other->usage->dropped)
        return one->usage->dropped - other->usage->dropped;
    return isnan(x) || isnan(y) ? (bool)isnan(x) - (bool)isnan(y) : (x > y) - (x < y);
}

/* A row that was dropped has few runs, and what is unclear about it is no news. */
static const char *against_cell(const struct entry *entry, enum quantity quantity)
{
    const struct difference *difference = &gauge_of(entry, quantity)->vs_glibc;
    return entry->usage->dropped && difference->verdict == VERDICT_UNCLEAR
               ? "dropped early"
               : program_difference(difference);
}

static struct table *table_of(const struct results *results, enum quantity first,
                              enum quantity second, const char *const headings[2])
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    list_each (const struct entry, entry, results->allocators)
        list_add(rows, entry->valid ? entry : NULL);
    g_ptr_array_sort_with_data(rows, compare_entries, &first);
    struct table *table = table_new("lrlrlr", "allocator", headings[0], "against glibc",
                                    headings[1], "against glibc", "runs");
    table->title = quantities[first].is_memory ? "Memory" : "Time";
    list_each (const struct entry, entry, rows)
        table_add(table, entry->name, program_amount(first, gauge_of(entry, first)->value),
                  against_cell(entry, first),
                  program_amount(second, gauge_of(entry, second)->value),
                  against_cell(entry, second), text_count(gauge_count(gauge_of(entry, first))));
    list_each (const struct entry, entry, results->allocators)
        if (!entry->valid)
            table_add(table, entry->name, "failed", "", "", "", "");
    return table;
}

void program_tables(const struct results *results, GPtrArray *tables)
{
    list_add(tables,
             table_of(results, PEAK_MEMORY, MEAN_MEMORY, (const char *[]){"peak MiB", "mean MiB"}),
             results->program->load
                 ? table_of(results, WALL_TIME, CPU_TIME, (const char *[]){"load's s", "CPU s"})
                 : table_of(results, CPU_TIME, WALL_TIME, (const char *[]){"CPU s", "wall s"}));
}

GPtrArray *program_notes(const struct results *results)
{
    const struct program *program = results->program;
    GPtrArray *notes = g_ptr_array_new();
    if (program->interrupted)
        list_add(notes, "Interrupted: these are the runs that had ended.");
    list_add(notes,
             text_format("Memory is resident and anonymous (huge pages: %s). The intervals, in "
                         "percent, all hold at once 19 times in 20.",
                         program->huge_pages ? program->huge_pages : "unknown"));
    if (program->processes > 1)
        list_add(notes, text_format(
                            "It is the sum of up to %s processes, sampled every %.0f ms or sooner.",
                            text_count((uint64_t)program->processes),
                            ceil(1e3 * program->sample_interval_secs)));
    list_each (const struct entry, entry, results->allocators) {
        if (view_has_unnamed_settings(entry))
            list_add(notes,
                     text_format("%s ran with %s.", entry->name, entry_settings_text(entry)));
        if (entry->usage->adapter)
            list_add(notes, text_format("For %s, the adapter added %s.", entry->name,
                                        entry->usage->adapter));
    }
    if (program->findings)
        g_ptr_array_extend(notes, program->findings, NULL, NULL);
    return notes;
}
