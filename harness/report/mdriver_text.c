#include "report/mdriver_text.h"
#include "util/list.h"
#include "util/text.h"
#include <inttypes.h>
#include <string.h>

enum { FIRST_REQUEST_LINE = 5 };

static bool reject(GString *out, const char *line)
{
    g_string_append_printf(out, "%s\n", line);
    return false;
}

bool mdriver_team_text(const char *const team[5], GString *out)
{
    if (!*team[0])
        return reject(out, "ERROR: Please provide the information about your team in mm.c.");
    g_string_append_printf(out, "Team Name:%s\n", team[0]);
    if (!*team[1] || !*team[2])
        return reject(out, "ERROR.  You must fill in all team member 1 fields!");
    g_string_append_printf(out, "Member 1 :%s:%s\n", team[1], team[2]);
    if (!*team[3] != !*team[4])
        return reject(out, "ERROR.  You must fill in all or none of the team member 2 ID fields!");
    if (*team[3])
        g_string_append_printf(out, "Member 2 :%s:%s\n", team[3], team[4]);
    return true;
}

/* mdriver's words for the faults that it knows, less the addresses; otherwise our kind. */
static const char *fault_words(const struct results *results, const struct fault *fault)
{
    const char *const words[FAULT_KINDS] = {
        [FAULT_INIT] = "mm_init failed.",
        [FAULT_NULL] =
            strstr(fault->message, "mm_realloc") ? "mm_realloc failed." : "mm_malloc failed.",
        [FAULT_MISALIGNED] = text_format("Payload address not aligned to %" PRId64 " bytes",
                                         results->scoring.alignment),
        [FAULT_OUTSIDE_HEAP] = "Payload lies outside heap",
        [FAULT_OVERLAP] = "Payload overlaps another payload",
        [FAULT_REALLOC_DATA] = "mm_realloc did not preserve the data from old block",
    };
    return words[fault->kind] ? words[fault->kind] : fault_name(fault);
}

/* Returns the number of faults. */
static int add_progress(const struct results *results, const struct entry *entry, int verbosity,
                        GString *out)
{
    bool is_libc = entry_is_resident(entry);
    int index = 0, faults = 0;
    if (verbosity > 1)
        g_string_append_printf(out, "\nTesting %s malloc\n", is_libc ? "libc" : "mm");
    list_each (const struct row, row, entry->traces) {
        const struct fault *fault = row->fault;
        if (verbosity > 1)
            g_string_append_printf(out, "Reading tracefile: %s\nChecking %s for correctness, %s%s",
                                   row->name, is_libc ? "libc malloc" : "mm_malloc",
                                   fault || is_libc ? "" : "efficiency, ",
                                   fault ? "" : "and performance.\n");
        if (fault)
            g_string_append_printf(out, "ERROR [trace %d, line %" PRId64 "]: %s\n", index,
                                   fault->line < 0 ? FIRST_REQUEST_LINE : fault->line,
                                   fault_words(results, fault));
        faults += fault != NULL;
        index++;
    }
    return faults;
}

static void add_figures(GString *out, bool is_valid, double util, double ops, double secs)
{
    if (is_valid)
        g_string_append_printf(out, "%5.0f%%%8.0f%10.6f%6.0f\n", 100 * util, ops, secs,
                               ops / 1000 / secs);
    else
        g_string_append_printf(out, "%6s%8s%10s%6s\n", "-", "-", "-", "-");
}

/* mdriver has no utilization for libc, and prints 0. */
static void add_table(const struct entry *entry, GString *out)
{
    bool is_libc = entry_is_resident(entry);
    g_string_append_printf(out,
                           "\nResults for %s malloc:\ntrace  valid  util     ops      secs  Kops\n",
                           is_libc ? "libc" : "mm");
    double ops = 0, secs = 0;
    int index = 0;
    list_each (const struct row, row, entry->traces) {
        g_string_append_printf(out, "%2d%10s", index++, row->valid ? "yes" : "no");
        add_figures(out, row->valid, is_libc ? 0 : row->util, (double)row->ops, row->secs);
        ops += (double)row->ops;
        secs += row->secs;
    }
    g_string_append_printf(out, "%-12s", "Total");
    add_figures(out, entry->valid, is_libc ? 0 : entry->util, ops, secs);
    g_string_append(out, is_libc ? "" : "\n");
}

void mdriver_text(const struct results *results, const struct entry *mm, const struct entry *libc,
                  int verbosity, bool for_autograder, GString *out)
{
    if (verbosity)
        g_string_append(out, "Measuring performance with clock_gettime().\n");
    if (libc)
        add_progress(results, libc, verbosity, out);
    if (libc && verbosity)
        add_table(libc, out);
    int faults = add_progress(results, mm, verbosity, out);
    if (verbosity)
        add_table(mm, out);
    const struct perf_index *index = mm->perf_index;
    if (index)
        g_string_append_printf(out, "Perf index = %.0f (util) + %.0f (thru) = %.0f/100\n",
                               index->util, index->thru, index->total);
    else
        g_string_append_printf(out, "Terminated with %d errors\n", faults);
    if (for_autograder)
        g_string_append_printf(out, "correct:%d\nperfidx:%.0f\n", (int)mm->traces->len - faults,
                               index ? index->total : 0);
}
