#include "report/contest_view.h"
#include "model/contest.h"
#include "model/judge.h"
#include "report/program_view.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <errno.h>
#include <math.h>
#include <string.h>

enum { FIGURES = G_N_ELEMENTS(cold_quantities), COLUMNS = 1 + 4 * FIGURES + 2 };

bool contest_is_all(const struct results *results)
{
    list_each (const struct entry, entry, results->allocators)
        list_each (const struct row, row, entry->traces)
            if (row->method != METHOD_COLD)
                return false;
    return true;
}

static int smallest_first(const void *a, const void *b)
{
    const struct entry *one = *(struct entry *const *)a, *other = *(struct entry *const *)b;
    double x = one->valid ? gauge_of(one, PEAK_MEMORY)->value : INFINITY;
    double y = other->valid ? gauge_of(other, PEAK_MEMORY)->value : INFINITY;
    return (x > y) - (x < y);
}

static const char *interval_cell(enum quantity quantity, const struct gauge *gauge)
{
    double reach = gauge->ci ? g_array_index(gauge->ci, double, 1) - gauge->value : 0;
    return reach > fmax(gauge->value / 100, 64 << 10) ? program_amount(quantity, reach) : "";
}

static const char *against_cell(const struct difference *difference)
{
    if (difference->verdict == VERDICT_NONE)
        return "";
    return difference->verdict == VERDICT_UNCLEAR
               ? "unclear"
               : text_format("%+.0f%%", 100 * (difference->ratio - 1));
}

static void add_row(struct table *table, const struct contest *contest, const struct entry *entry)
{
    const struct row *row = contest_row(contest, entry);
    const char *cells[COLUMNS] = {entry->name}, **at = cells + 1;
    for (size_t i = 0; i < FIGURES; i++) {
        enum quantity quantity = cold_quantities[i];
        const struct gauge *gauge =
            entry->valid ? gauge_of(entry, quantity) : &(struct gauge){.value = NAN};
        double share = gauge->value / contest_own(contest, quantity);
        *at++ = i && isnan(gauge->value) ? "" : program_amount(quantity, gauge->value);
        *at++ = interval_cell(quantity, gauge);
        *at++ = against_cell(&gauge->vs_glibc);
        *at++ = isnan(share) ? "" : text_format("%.0f%%", 100 * share);
    }
    *at++ = isnan(row->kops) ? "" : cell_whole(row->kops);
    *at = row->fault ? text_format("fault: %s", fault_name(row->fault)) : "";
    table_add_row(table, cells);
}

static void add_own_row(struct table *table, const struct contest *contest)
{
    const char *cells[COLUMNS] = {"the program"};
    for (size_t i = 1; i < COLUMNS; i++)
        cells[i] = "";
    for (size_t i = 0; i < FIGURES; i++)
        cells[1 + 4 * i] =
            program_amount(cold_quantities[i], contest_own(contest, cold_quantities[i]));
    if (!isnan(contest_own(contest, PEAK_MEMORY)))
        table_add_row(table, cells);
}

void contest_tables(const struct results *results, GPtrArray *tables)
{
    g_autoptr(GPtrArray) contests = contests_of(results);
    list_each (const struct contest, contest, contests) {
        struct table *table = table_new(
            "lrrrrrrrrrrrrrl", results->traces->len > 1 ? contest->source->name : "allocator",
            "peak MiB", "+/-", "vs glibc", "share", "mean MiB", "+/-", "vs glibc", "share",
            "end MiB", "+/-", "vs glibc", "share", "warm Kops", "");
        table->title = "Memory";
        g_autoptr(GPtrArray) rows = g_ptr_array_new();
        g_ptr_array_extend(rows, contest->results.allocators, NULL, NULL);
        g_ptr_array_sort(rows, smallest_first);
        list_each (const struct entry, entry, rows)
            add_row(table, contest, entry);
        add_own_row(table, contest);
        list_add(tables, table);
    }
}

static void note_coverage(const struct contest *contest, GPtrArray *notes)
{
    double most = 0, own = contest_own(contest, PEAK_MEMORY);
    const struct entry *glibc = contest->results.allocators->pdata[0];
    if (contest->has_glibc)
        most = gauge_of(glibc, PEAK_MEMORY)->value;
    if (most > 0 && own > most + fmax(most, 8 << 20))
        list_add(notes, text_format("%s accounts for only %.0f%% of the program's memory. The rest "
                                    "did not come from malloc, and no allocator changes it.",
                                    contest->source->name, 100 * most / own));
}

void contest_notes(const struct results *results, GPtrArray *notes)
{
    g_autoptr(GPtrArray) contests = contests_of(results);
    if (!contests->len)
        return;
    const char *huge_pages = results->machine.huge_pages;
    list_add(notes,
             text_format("MiB are resident and anonymous, start-up included, on the trace's "
                         "own threads and clock (huge pages: %s).",
                         huge_pages ? huge_pages : "unknown"),
             "A share is of what the program itself had as it was recorded. \"unclear\": within "
             "what a replay can tell.");
    if (!isnan(results->settings.time))
        list_add(notes, "Kops is warm and on one thread. It does not predict the program's time.");
    list_each (const struct contest, contest, contests)
        note_coverage(contest, notes);
}

/* `try` has every production allocator unless others are named. */
static const char *try_argument(const struct contest *contest)
{
    const char *name = contest->source->smallest;
    const struct entry *entry = name ? results_find(&contest->results, name) : NULL;
    const char *settings = entry ? strchrnul(name, '@') : "";
    if (!entry || (entry->id && !*settings))
        return "";
    const char *base = entry->id ? entry->id : entry->path ? entry->path : "";
    return text_format(" %s", text_shell_word(text_format("%s%s", base, settings)));
}

void contest_advice(const struct results *results, GString *out)
{
    g_autoptr(GPtrArray) contests = contests_of(results);
    list_each (const struct contest, contest, contests) {
        if (results->traces->len > 1)
            g_string_append_printf(out, "%s%s:\n", contest == contests->pdata[0] ? "" : "\n",
                                   contest->source->name);
        if (contest->has_glibc)
            program_advise_on_memory(&contest->results, out);
        else
            g_string_append(out, "For a recommendation, measure plain glibc too: add -l.\n");
        if (!isnan(contest_own(contest, PEAK_MEMORY)))
            g_string_append_printf(out,
                                   "Only the program itself can settle speed:\n  %s try%s -- %s\n",
                                   text_shell_word(program_invocation_name), try_argument(contest),
                                   contest_command(&contest->source->program));
    }
}
