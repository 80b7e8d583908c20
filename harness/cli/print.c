#include "cli/print.h"
#include "report/form.h"
#include "util/error.h"
#include "util/files.h"
#include <stdio.h>

void print_choose(struct argp_state *state, enum print_style *chosen, enum print_style style)
{
    if (*chosen != PRINT_TEXT && *chosen != style)
        argp_failure(state, STATUS_USAGE, 0, "choose --json or --csv; -o DIR writes both");
    *chosen = style;
}

/* Paths in the JSON are relative to the file that it ends up in. */
static const char *folder_of_stdout(void)
{
    return path_is_file("/proc/self/fd/1") ? path_folder(path_absolute("/proc/self/fd/1")) : ".";
}

void print_results(const struct results *results, enum print_style style, bool verbose)
{
    g_autoptr(GString) out = g_string_new(NULL), failures = g_string_new(NULL);
    if (style == PRINT_JSON)
        g_string_append(out, text_take(results_to_json(results, folder_of_stdout())));
    else if (style == PRINT_CSV)
        form_of(results)->csv(out, results);
    else
        form_as_text(results, verbose, out);
    if (style != PRINT_TEXT)
        form_failures(results, failures);
    fputs(out->str, stdout);
    fputs(failures->str, stderr);
}
