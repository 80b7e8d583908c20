#include "cli/commands.h"
#include "measure/run.h"
#include "report/mdriver_text.h"
#include "report/views.h"
#include "supervise/library.h"
#include "trace/collect.h"
#include "util/files.h"
#include "util/list.h"
#include <getopt.h>
#include <stdio.h>

/* mdriver exits 0 after faults, and 1 on whatever else goes wrong. Autograders rely on that. */
enum { MDRIVER_OK, MDRIVER_FAILED };

struct arguments {
    const char *file, *folder;
    bool skips_team, libc, for_autograder;
    int verbosity;
};

static int usage(int status)
{
    fputs("Usage: bench mdriver [-hvVgal] [-f FILE] [-t DIR]\n"
          "Run ./mm.c as the 2002 edition of mdriver does, with its output and exit status.\n"
          "  -a       skip the team\n"
          "  -f FILE  this trace alone\n"
          "  -t DIR   the folder of the traces that config.h lists\n"
          "  -g       add the lines for an autograder\n"
          "  -l       time glibc too\n"
          "  -v, -V   a table; more\n",
          stderr);
    return status;
}

/* Returns -1 to go on, or else the exit status. */
static int parse(int argc, char **argv, struct arguments *arguments)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    for (int key; (key = getopt_long(argc, argv, "f:t:hvVgal", long_options, NULL)) != -1;) {
        if (key == 'h' || key == '?')
            return usage(key == 'h' ? MDRIVER_OK : MDRIVER_FAILED);
        if (key == 'f' || key == 't')
            *(key == 'f' ? &arguments->file : &arguments->folder) = optarg;
        if (key == 'v' || key == 'V')
            arguments->verbosity = key == 'v' ? 1 : 2;
        arguments->skips_team |= key == 'a';
        arguments->libc |= key == 'l';
        arguments->for_autograder |= key == 'g';
    }
    return -1;
}

static bool choose_traces(const struct arguments *arguments, const struct lab *lab,
                          struct choices *choices, GError **error)
{
    list_add(choices->files, arguments->file);
    if (arguments->file || !arguments->folder)
        return true;
    g_auto(GStrv) names = g_strsplit(lab->traces, "\n", -1);
    const char *missing =
        collect_listed((const char *[]){arguments->folder, NULL}, names, choices->files);
    return !missing ||
           fail(error, "%s has no %s, which config.h lists; check -t", arguments->folder, missing);
}

static bool make_inputs(const struct arguments *arguments, struct choices *choices,
                        struct inputs *inputs, GError **error)
{
    inputs_init(inputs);
    const struct plugin *mm =
        inputs_add(inputs, plugin_from_path(".", NULL, (struct lab_options){0}, error));
    if (!mm)
        return false;
    if (!mm->lab.folder || mm->lab.edition.stock != &scoring_csapp)
        return fail(error, "this is not a lab folder of the 2002 edition, with its config.h; run "
                           "`bench . -v` instead");
    if (mm->lab.edition.scoring.withheld)
        return fail(error, "this folder's driver has another score than the 2002 edition; run "
                           "`bench . -v` instead");
    g_autoptr(GPtrArray) labs = inputs_labs(inputs);
    return (!arguments->libc || inputs_add(inputs, plugin_from_catalog(catalog_find("glibc"), NULL,
                                                                       mm->bits, error))) &&
           choose_traces(arguments, &mm->lab, choices, error) &&
           inputs_settle(inputs, labs, choices, error) && inputs_build(inputs, error);
}

/* An mm.c with no team, or one that does not load, has nothing to show. */
static bool add_team(const struct plugin *mm, GString *out)
{
    const char *team[5];
    return !library_team(mm, team) || mdriver_team_text(team, out);
}

static void add_results(const struct arguments *arguments, const struct inputs *inputs,
                        const struct timing *timing, GString *out)
{
    const struct plugin *mm = inputs->plugins->pdata[0];
    const char *folder = arguments->folder;
    if (!arguments->file)
        g_string_append_printf(out, "Using default tracefiles in %s%s\n",
                               text_name(folder ? folder : mm->lab.trace_folder),
                               !folder || g_str_has_suffix(folder, "/") ? "" : "/");
    g_autoptr(Results) results = run_all(inputs, timing);
    const struct entry *const *entries = (const struct entry *const *)results->allocators->pdata;
    mdriver_text(results, entries[0], arguments->libc ? entries[1] : NULL, arguments->verbosity,
                 arguments->for_autograder, out);
    g_autoptr(GString) details = g_string_new(NULL);
    view_faults(entries[0], details);
    fputs(details->str, stderr);
}

int command_mdriver(int argc, char **argv, GError **error)
{
    (void)error;
    struct arguments arguments = {0};
    int status = parse(argc, argv, &arguments);
    if (status >= 0)
        return status;
    g_auto(Choices) choices;
    choices_init(&choices);
    struct timing timing = choices_timing(&choices);
    g_auto(Inputs) inputs = {0};
    g_autoptr(GError) problem = NULL;
    if (!make_inputs(&arguments, &choices, &inputs, &problem)) {
        note("%s", problem->message);
        return MDRIVER_FAILED;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    bool has_good_team = arguments.skips_team || add_team(inputs.plugins->pdata[0], out);
    if (has_good_team)
        add_results(&arguments, &inputs, &timing, out);
    fputs(out->str, stdout);
    return has_good_team ? MDRIVER_OK : MDRIVER_FAILED;
}
