#include "cli/commands.h"
#include "cli/options.h"
#include "measure/repeat.h"

#include "model/read.h"
#include "report/changes_view.h"
#include "report/form.h"
#include "report/save.h"
#include "try/again.h"
#include "util/files.h"
#include "util/list.h"
#include "util/machine.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OPTION_SLOWDOWN = OPTION_OWN };

struct arguments {
    struct choices *choices;
    const char *folder;
    double slowdown;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->folder = text;
    else if (key == OPTION_SLOWDOWN)
        arguments->slowdown = options_number(state, "--slowdown", text, 1, 1e6);
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a baseline: any file made with --json or -o");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"slowdown", OPTION_SLOWDOWN, "FACTOR", 0,
             "Fail above this many times the baseline's time (2; 4 on another CPU model)", 0},
            {"output", 'o', "DIR", 0,
             "Write results.json, results.csv, summary.md and action-benchmark.json there", 0},
            {0}},
    .parser = parse,
    .args_doc = "BASELINE.json [ALLOCATOR...]",
    .doc =
        "Measure a saved run again, print what moved, and exit 1 on a fault, a loss of "
        "utilization, over 2% more work, a collapse in speed, or an allocator or trace that is "
        "gone or changed. Each "
        "ALLOCATOR replaces the baseline's of the same name. A baseline from `bench try` has its "
        "command run again, and fails on more memory too.\v"
        "Example:\n  bench mm.c -o good\n  bench gate good/results.json",
    .children = (const struct argp_child[]){{&options_timing, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {0}},
};

static const struct output_kind summary_file = {"a gate's summary", "### Allocator gate: "};
static const struct output_kind points_file = {
    "a gate's list of figures",
    "\\[\\]|\\[\n \\{\n  \"name\": \"[^\n]*: (perf index|% util|Kops|peak_rss)"};

static bool write_outputs(const struct results *results, const struct changes *changes,
                          const char *folder, GError **error)
{
    g_autoptr(GString) summary = g_string_new(NULL);
    changes_as_markdown(changes, summary);
    g_autoptr(GString) points = g_string_new(text_take(results_as_action_benchmark(results)));
    return (!results->allocators->len || save_results(results, folder, error)) &&
           output_write(path_join(folder, "summary.md"), &summary_file, summary, error) &&
           output_write(path_join(folder, "action-benchmark.json"), &points_file, points, error);
}

static bool prepare_output(const char *folder, const char *baseline, GError **error)
{
    if (path_is_same(path_join(folder, "results.json"), baseline))
        return fail(error, "-o %s would overwrite the baseline; choose another folder", folder);
    output_spare(baseline);
    return save_prepare(folder, error) &&
           output_check(path_join(folder, "summary.md"), &summary_file, error) &&
           output_check(path_join(folder, "action-benchmark.json"), &points_file, error);
}

static struct results *repeat_replays(const struct results *baseline, const struct choices *choices,
                                      double slowdown, GError **error)
{
    g_auto(Inputs) inputs = {0};
    return repeat_inputs(&inputs, baseline, choices, error)
               ? repeat_run(&inputs, baseline, choices, slowdown)
               : NULL;
}

int command_gate(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    struct arguments arguments = {.choices = &choices, .slowdown = NAN};
    options_parse(&parser, argc, argv, &arguments);
    const char *path = g_ptr_array_steal_index(choices.allocators, 0);
    g_autoptr(Results) baseline = results_read(path, error);
    if (!baseline || (arguments.folder && !prepare_output(arguments.folder, path, error)))
        return STATUS_USAGE;

    struct rules rules = {.kind = RULES_GATE, .threshold = 0.05, .slowdown = arguments.slowdown};
    if (isnan(rules.slowdown))
        rules.slowdown =
            baseline->machine.cpu && g_strcmp0(baseline->machine.cpu, machine_cpu()) == 0 ? 2 : 4;
    g_autoptr(Results) results = baseline->program
                                     ? again_run(baseline, &choices, error)
                                     : repeat_replays(baseline, &choices, rules.slowdown, error);
    if (!results)
        return STATUS_USAGE;
    g_autoptr(Changes) changes = changes_between_runs(baseline, results, rules);
    g_autoptr(GString) out = g_string_new(NULL);
    g_string_printf(out, "Baseline: %s. %s\n", text_name(path),
                    form_of(baseline)->heading(baseline));
    form_failures(results, out);
    changes_as_text(changes, g_string_append_c(out, '\n'));
    fputs(out->str, stdout);
    if (arguments.folder && !write_outputs(results, changes, arguments.folder, error))
        return STATUS_USAGE;
    return changes->regressed ? STATUS_FAULT : STATUS_OK;
}
