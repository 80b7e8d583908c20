#include "report/form.h"
#include "report/contest_view.h"
#include "report/csv.h"
#include "report/pool_view.h"
#include "report/program_view.h"
#include "report/sweep_view.h"
#include "report/views.h"
#include "util/list.h"
#include <inttypes.h>

static void replay_tables(const struct results *results, GPtrArray *tables)
{
    if (!contest_is_all(results))
        list_add(tables, view_ranking(results));
    contest_tables(results, tables);
    list_add(tables, pool_table(results));
    list_add(tables, view_latency(results));
}

static void replay_advice(const struct results *results, GString *out)
{
    contest_advice(results, out);
    sweep_advice(results, out);
}

const struct form *form_of(const struct results *results)
{
    static const struct form replays = {view_heading,  view_faults, replay_tables,
                                        replay_advice, view_notes,  csv_add_results};
    static const struct form program = {program_heading, program_failure, program_tables,
                                        program_advice,  program_notes,   csv_add_program};
    return results->program ? &program : &replays;
}

void form_failures(const struct results *results, GString *out)
{
    list_each (const struct entry, entry, results->allocators)
        form_of(results)->failures(entry, out);
}

void form_as_text(const struct results *results, bool verbose, GString *out)
{
    const struct form *form = form_of(results);
    g_autoptr(GPtrArray) ranked = view_ranked(results), tables = g_ptr_array_new();
    g_autoptr(GPtrArray) notes = form->notes(results);
    g_string_append_printf(out, "%s\n", form->heading(results));
    list_each (const struct entry, entry, ranked) {
        if (verbose) {
            g_string_append_printf(out, "\n%s, %" PRId64 " bit\n", entry->name, entry->bits);
            table_as_text(view_traces(results, entry), out);
        }
        form->failures(entry, out);
    }
    form->tables(results, tables);
    list_each (struct table, table, tables)
        table_as_text(table, g_string_append_c(out, '\n'));
    g_string_append(out, notes->len ? "\n" : "");
    list_each (const char, sentence, notes)
        g_string_append_printf(out, "%s\n", sentence);
    g_autoptr(GString) advice = g_string_new(NULL);
    form->advice(results, advice);
    g_string_append_printf(out, "%s%s", advice->len ? "\n" : "", advice->str);
}
