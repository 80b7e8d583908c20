#include "cli/commands.h"
#include "cli/options.h"
#include "diagnose/account_text.h"
#include "diagnose/pictures.h"
#include "measure/run.h"
#include "report/gnuplot.h"
#include "report/views.h"
#include "util/files.h"
#include <stdio.h>

enum { OPTION_JSON = OPTION_OWN };

struct arguments {
    struct choices *choices;
    const char *folder;
    bool json;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    const struct choices *choices = arguments->choices;
    if (key == 'o')
        arguments->folder = text;
    else if (key == 'f')
        g_ptr_array_add(choices->files, text);
    else if (key == OPTION_JSON)
        arguments->json = true;
    else if (key == ARGP_KEY_END && (choices->allocators->len != 1 || choices->files->len != 1))
        argp_error(state, "name one allocator, and one trace with -f");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"file", 'f', "TRACE", 0, "The trace", 0},
            {"output", 'o', "DIR", 0, "Draw a timeline and a heap map there", 0},
            {"json", OPTION_JSON, NULL, 0, "JSON alone on stdout", 0},
            {0}},
    .parser = parse,
    .args_doc = "ALLOCATOR -f TRACE",
    .doc = "Show where an allocator's memory went on one trace, and what that costs.\v"
           "Example:\n  bench explain mm.c -f traces/binary-bal.rep -o pictures",
    .children = (const struct argp_child[]){{&options_contract, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {0}},
};

static struct worker *observe(const struct plan *plan)
{
    const struct plugin *plugin = plan->plugins->pdata[0];
    const struct trace *trace = plan->traces->pdata[0];
    if (!plugin->library)
        return NULL;
    struct job job = job_for(plan, plugin, trace);
    job.walk_op = trace->peak_op;
    WORKER_AUTO *worker = worker_start(plan, plugin, trace, &job);
    return worker_run(worker, COMMAND_CHECK) && replay_is_believable(worker, trace)
               ? g_steal_pointer(&worker)
               : NULL;
}

/* A plain run says what the fault is, and may find that a bare file works at 32 bit. */
static struct worker *observe_after_fault(const struct plan *plan, bool may_retry, GError **error)
{
    struct run run;
    run_check(&run, plan);
    bool is_checked = !may_retry || run_retry_at_32(&run, error);
    RESULTS_AUTO *results = run_finish(&run);
    g_autoptr(GString) out = g_string_new(NULL);
    view_faults(results->allocators->pdata[0], out);
    fputs(out->str, stderr);
    if (!is_checked || !results_all_valid(results))
        return NULL;
    struct worker *worker = observe(plan);
    if (!worker)
        note("the allocator is valid, but its mm_walk fails; mend or remove that");
    return worker;
}

static unsigned count_scored_traces(const struct plan *plan)
{
    g_auto(GStrv) names = plan_standard_traces(plan);
    return MAX(g_strv_length(names), 1);
}

static bool make_plan(const struct arguments *arguments, struct plan *plan, GError **error)
{
    if ((arguments->folder &&
         (!gnuplot_require(error) || !folder_prepare_output(arguments->folder, error))) ||
        !plan_make(plan, arguments->choices, error))
        return false;
    const struct plugin *plugin = plan->plugins->pdata[0];
    const struct trace *trace = plan->traces->pdata[0];
    if (plugin->interface != INTERFACE_LAB)
        return fail(error, "%s has no simulated heap to account for; -v shows its resident memory",
                    plugin->name);
    return trace->peak_bytes ||
           fail(error, "%s never has a byte live; choose another trace", trace->name);
}

int command_explain(int argc, char **argv, GError **error)
{
    CHOICES_AUTO choices;
    choices_init(&choices);
    choices.check_only = true;
    struct arguments arguments = {.choices = &choices};
    options_parse(&parser, argc, argv, &arguments);
    PLAN_AUTO plan = {0};
    if (!make_plan(&arguments, &plan, error))
        return STATUS_USAGE;
    WORKER_AUTO *worker = observe(&plan);
    if (!worker && !(worker = observe_after_fault(&plan, !choices.bits, error)))
        return *error ? STATUS_USAGE : STATUS_FAULT;

    struct account *account = account_new(&plan, worker, count_scored_traces(&plan));
    account->summary = account_summarize(account, count_scored_traces(&plan));
    g_autoptr(GString) out = g_string_new(NULL);
    g_autofree char *json = account_to_json(account);
    account_as_text(account, out);
    if (arguments.folder && pictures_draw(account, plan.traces->pdata[0], worker->mailbox->steps,
                                          arguments.folder, error))
        g_string_append_printf(out, "\nPictures, as .svg and .png: %s and heapmap\n",
                               text_name(path_join(arguments.folder, "timeline")));
    if (!*error)
        fputs(arguments.json ? json : out->str, stdout);
    account_free(account);
    return *error ? STATUS_USAGE : STATUS_OK;
}
