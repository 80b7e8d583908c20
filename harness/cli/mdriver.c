#include "cli/commands.h"
#include "measure/run.h"
#include "report/mdriver_text.h"
#include "report/views.h"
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

static bool make_plan(const struct arguments *arguments, struct plan *plan, GError **error)
{
    CHOICES_AUTO choices;
    choices_init(&choices);
    plan_init(plan, &choices);
    const struct plugin *mm = plan_add_plugin(plan, plugin_new(".", 0, error));
    if (!mm)
        return false;
    if (!mm->lab.folder || !g_str_equal(mm->lab.edition.scoring.name, EDITION_DEFAULT))
        return fail(error, "this is not a lab folder of the 2002 edition, with its config.h; run "
                           "`bench . -v` instead");
    return (!arguments->libc ||
            plan_add_plugin(plan, plugin_from_catalog(catalog_find("glibc"), mm->bits, error))) &&
           choose_traces(arguments, &mm->lab, &choices, error) &&
           plan_choose_edition(plan, &choices, error) && plan_load_traces(plan, &choices, error) &&
           plan_build(plan, error);
}

/* An mm.c with no team, or one that does not load, has nothing to show. */
static bool add_team(const struct plugin *mm, GString *out)
{
    WORKER_AUTO *worker = mm->library ? replay_load(mm) : NULL;
    if (!worker || !worker->mailbox->has_team)
        return true;
    const char *team[TEAM_FIELDS];
    for (int i = 0; i < TEAM_FIELDS; i++)
        team[i] = worker_text(worker->mailbox->team[i]);
    return mdriver_team_text(team, out);
}

static void add_results(const struct arguments *arguments, const struct plan *plan, GString *out)
{
    const struct plugin *mm = plan->plugins->pdata[0];
    const char *folder = arguments->folder;
    if (!arguments->file)
        g_string_append_printf(out, "Using default tracefiles in %s%s\n",
                               text_name(folder ? folder : mm->lab.trace_folder),
                               !folder || g_str_has_suffix(folder, "/") ? "" : "/");
    RESULTS_AUTO *results = run_plan(plan);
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
    PLAN_AUTO plan = {0};
    g_autoptr(GError) problem = NULL;
    if (!make_plan(&arguments, &plan, &problem)) {
        note("%s", problem->message);
        return MDRIVER_FAILED;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    bool has_good_team = arguments.skips_team || add_team(plan.plugins->pdata[0], out);
    if (has_good_team)
        add_results(&arguments, &plan, out);
    fputs(out->str, stdout);
    return has_good_team ? MDRIVER_OK : MDRIVER_FAILED;
}
