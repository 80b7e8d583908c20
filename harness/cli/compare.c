#include "cli/commands.h"
#include "cli/options.h"
#include "measure/footprint.h"
#include "measure/run.h"
#include "model/read.h"
#include "report/changes_view.h"
#include "report/form.h"
#include "report/save.h"
#include "report/views.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>
#include <stdio.h>

enum { OPTION_THRESHOLD = OPTION_OWN, OPTION_JSON };
#define COMPARE_TIME 1.0

struct arguments {
    struct choices *choices;
    const char *folder;
    bool json;
    struct rules rules;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->folder = text;
    else if (key == OPTION_JSON)
        arguments->json = true;
    else if (key == OPTION_THRESHOLD)
        arguments->rules.threshold =
            options_number(state, "--threshold", g_strchomp(g_strdelimit(text, "%", ' ')), 0, 1e4) /
            100;
    else if (key == ARGP_KEY_END && arguments->choices->allocators->len != 2)
        argp_error(state, "name two allocators, or two results files");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"threshold", OPTION_THRESHOLD, "PERCENT", 0, "A smaller change in speed is none (5)",
             0},
            {"json", OPTION_JSON, NULL, 0, "The comparison as JSON alone on stdout", 0},
            {"output", 'o', "DIR", 0, "Also write results.json and results.csv there", 0},
            {0}},
    .parser = parse,
    .args_doc = "OLD NEW",
    .doc = "Compare two allocators in closely alternated passes, or two results files. Exit 1 on a "
           "fault, a loss of mean utilization, or a speed that is worse by more than both its 99% "
           "interval and the threshold.\v"
           "Examples:\n  bench compare old/mm.c new/mm.c\n  bench compare monday.json tuesday.json",
    .children = (const struct argp_child[]){{&options_traces, 0, NULL, 0},
                                            {&options_contract, 0, NULL, 0},
                                            {&options_score, 0, NULL, 0},
                                            {&options_timing, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {&options_work, 0, NULL, 0},
                                            {0}},
};

static struct changes *compare_files(const struct arguments *arguments, GString *out,
                                     GError **error)
{
    const char *const *paths = (const char *const *)arguments->choices->allocators->pdata;
    const struct choices *choices = arguments->choices;
    if (arguments->folder || choices->files->len || choices->folders->len || choices->suites->len) {
        error_set(error,
                  "two results files are compared as they are; leave out -o, -f, -t and --suite");
        return NULL;
    }
    g_autoptr(Results) old = results_read(paths[0], error);
    g_autoptr(Results) new = old ? results_read(paths[1], error) : NULL;
    if (!new)
        return NULL;
    if (!old->program != !new->program) {
        error_set(error, "only one of the files is from `bench try`; give two of one kind");
        return NULL;
    }
    struct changes *changes = changes_between_runs(old, new, arguments->rules);
    g_string_printf(out, "Old: %s\nNew: %s\nThe runs were not paired: %s.\n\n",
                    form_of(old)->heading(old), form_of(new)->heading(new),
                    old->program
                        ? "a change in time must double or halve it, or show against glibc too"
                        : "speed is taken relative to each run's yardstick");
    changes_as_text(changes, out);
    return changes;
}

static struct changes *compare_allocators(const struct arguments *arguments, GString *out,
                                          GError **error)
{
    struct choices *choices = arguments->choices;
    g_auto(Inputs) inputs = {0};
    if ((arguments->folder && !save_prepare(arguments->folder, error)) ||
        !inputs_make(&inputs, choices, error))
        return NULL;
    choices->time = isnan(choices->time) ? COMPARE_TIME : choices->time;
    struct timing timing = choices_timing(choices);
    g_autoptr(Run) run = run_check(&inputs, check_options_of(&inputs.terms), &timing);
    run_show_output(run);
    footprint_bound(run);
    g_autoptr(Results) results = run_finish(run);
    if (arguments->folder && !save_results(results, arguments->folder, error))
        return NULL;
    g_string_printf(out, "%s\n", view_heading(results));
    for (guint i = 0; i < 2; i++) {
        const struct entry *entry = results->allocators->pdata[i];
        g_string_append_printf(out, "%s: %s, %d bit%s%s\n", i ? "New" : "Old", entry->name,
                               (int)entry->bits, *entry_settings_text(entry) ? ", with " : "",
                               entry_settings_text(entry));
    }
    list_each (const struct entry, entry, results->allocators)
        view_faults(entry, out);
    struct changes *changes = changes_within_run(results, arguments->rules);
    changes_as_paired_text(changes, g_string_append_c(out, '\n'));
    return changes;
}

static bool is_results_file(const char *path)
{
    return g_regex_match_simple("\\.json$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

int command_compare(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    struct arguments arguments = {.choices = &choices,
                                  .rules = {.kind = RULES_COMPARE, .threshold = 0.05}};
    options_parse(&parser, argc, argv, &arguments);
    bool are_files = is_results_file(choices.allocators->pdata[0]);
    if (are_files != is_results_file(choices.allocators->pdata[1])) {
        error_set(error, "give two allocators or two .json files; `bench gate` holds an allocator "
                         "against a results file");
        return STATUS_USAGE;
    }
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(Changes) changes =
        (are_files ? compare_files : compare_allocators)(&arguments, out, error);
    if (!changes)
        return STATUS_USAGE;
    g_autofree char *json = changes_to_json(changes);
    fputs(arguments.json ? json : out->str, stdout);
    return changes->regressed ? STATUS_FAULT : STATUS_OK;
}
