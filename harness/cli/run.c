#include "measure/run.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "report/save.h"

#include "cause/cause.h"
#include "supervise/debug.h"
#include "util/files.h"
#include "util/list.h"
#include "util/parallel.h"
#include <math.h>
#include <stdio.h>

enum {
    OPTION_ALL = OPTION_OWN,
    OPTION_SYSTEM,
    OPTION_SETTINGS,
    OPTION_JSON,
    OPTION_CSV,
    OPTION_LATENCY,
    OPTION_HEAP_CHECK,
    OPTION_GDB
};

struct arguments {
    struct choices *choices;
    enum print_style style;
    bool verbose, heap_check;
    const char *folder, *gdb;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct choices *choices = arguments->choices;
    switch (key) {
    case OPTION_ALL:
        choices->all = true;
        break;
    case OPTION_SYSTEM:
        choices->system = true;
        break;
    case OPTION_SETTINGS:
        choices->presets = true;
        break;
    case 'l':
        choices->libc = true;
        break;
    case OPTION_LATENCY:
        choices->latency = true;
        break;
    case OPTION_HEAP_CHECK:
        arguments->heap_check = true;
        break;
    case OPTION_JSON:
    case OPTION_CSV:
        print_choose(state, &arguments->style, key == OPTION_JSON ? PRINT_JSON : PRINT_CSV);
        break;
    case 'v':
        arguments->verbose = true;
        break;
    case 'o':
        arguments->folder = text;
        break;
    case OPTION_GDB:
        arguments->gdb = text;
        break;
    default:
        return options_default(key, text, state, choices);
    }
    return 0;
}

static char *add_commands(int key, const char *text, void *input)
{
    (void)input;
    if (key != ARGP_KEY_HELP_POST_DOC)
        return (char *)text;
    GString *help = g_string_new("Other commands, each with its own --help:\n");
    commands_describe(help);
    g_string_append_printf(help, "\n%s", text);
    return g_string_free(help, FALSE);
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {NULL, 0, NULL, 0, "Allocators:", 1},
            {"all", OPTION_ALL, NULL, 0, "Every bundled allocator and variant", 0},
            {"system", OPTION_SYSTEM, NULL, 0, "Every installed production allocator", 0},
            {"settings", OPTION_SETTINGS, NULL, 0,
             "Add a row for each well-known setting of each production allocator", 0},
            {"libc", 'l', NULL, 0, "Add glibc", 0},
            {NULL, 0, NULL, 0, "Output:", 2},
            {"verbose", 'v', NULL, 0, "A table for each allocator, with a row for each trace", 0},
            {"json", OPTION_JSON, NULL, 0, "JSON alone on stdout", 0},
            {"csv", OPTION_CSV, NULL, 0, "CSV alone on stdout", 0},
            {"output", 'o', "DIR", 0, "Also write results.json and results.csv there", 0},
            {"latency", OPTION_LATENCY, NULL, 0,
             "Median, 99% and worst time of each kind of request", 0},
            {NULL, 0, NULL, 0, "Debugging:", 3},
            {"heap-check", OPTION_HEAP_CHECK, NULL, 0,
             "Call the allocator's own heap checker after every request", 0},
            {"gdb", OPTION_GDB, "REQUEST", 0, "Stop in gdb just before that request", 0},
            {0}},
    .parser = parse,
    .args_doc = "[ALLOCATOR...]",
    .doc =
        "Check memory allocators on traces, and measure their utilization, Kops and perf index. "
        "ALLOCATOR is a name from the list command, or the path of an mm.c, a lab folder or a .so. "
        "The default is each bundled family's main one.\v"
        "Examples:\n"
        "  bench                            the bundled allocators, ranked\n"
        "  bench path/to/lab -v             your mm.c on your course's traces\n"
        "  bench mm.c seglist -l            beside a classic design and glibc\n"
        "  bench mm.c@CHUNKSIZE={64,4096}   which value of a constant is best\n"
        "  bench --all --json               everything, for a script\n"
        "  bench try -- ./app               your program itself, under each allocator\n"
        "  bench --system -f app.trace      production allocators on a trace of it\n\n"
        "Exit status: 0 all well, 1 a fault or regression, 2 bad usage or input.",
    .children = (const struct argp_child[]){{&options_traces, 0, "Traces:", 4},
                                            {&options_contract, 0, "Scoring:", 5},
                                            {&options_score, 0, NULL, 6},
                                            {&options_timing, 0, "Time:", 7},
                                            {&options_timeout, 0, NULL, 8},
                                            {&options_work, 0, NULL, 9},
                                            {0}},
    .help_filter = add_commands,
};

static void note_surprises(const struct arguments *arguments, const struct inputs *inputs)
{
    if (!arguments->choices->allocators->len && !arguments->choices->system && path_is_file("mm.c"))
        note("these are the bundled allocators; to measure the mm.c here, name it");
    if (inputs->traces.absent_hidden)
        note("the course also grades hidden traces, which are not here");
    const struct scoring *scoring = &inputs->terms.edition.scoring;
    if (scoring->withheld && arguments->style != PRINT_TEXT)
        note("there is no index: %s", scoring->withheld);
    if (scoring_lacks_reference(scoring) && !scoring->withheld)
        note("%s gives no index without the course's reference throughput: pass --reference-kops",
             scoring->name);
    list_each (const struct plugin, plugin, inputs->plugins)
        if (arguments->heap_check && plugin->library && plugin->checker == CHECKER_NONE)
            note("%s exports no mm_verify, mm_checkheap or mm_check to call", plugin->name);
    list_each (const struct plugin, plugin, inputs->plugins)
        if (arguments->choices->work && !plugin->source)
            note("%s has no source here, so its work is not counted", plugin->name);
}

static bool debug(const struct arguments *arguments, const struct inputs *inputs, GError **error)
{
    if (inputs->plugins->len != 1 || inputs->traces.list->len != 1)
        return fail(error, "--gdb takes one allocator and one trace; name them, the trace with -f");
    return debug_stop_at(inputs_subject(inputs, 0, 0), arguments->gdb, arguments->heap_check,
                         error);
}

struct finished {
    const struct inputs *inputs;
    struct results *results;
};

static void find_cause(size_t index, void *context)
{
    const struct finished *run = context;
    cause_find_first(run->inputs->plugins->pdata[index], run->inputs->traces.list,
                     &run->inputs->terms, run->results->allocators->pdata[index]);
}

int command_run(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    struct arguments arguments = {.choices = &choices};
    options_parse(&parser, argc, argv, &arguments);
    g_auto(Inputs) inputs = {0};
    if ((arguments.folder && !save_prepare(arguments.folder, error)) ||
        !choices_spread(&choices, error) || !inputs_make(&inputs, &choices, error))
        return STATUS_USAGE;
    note_surprises(&arguments, &inputs);
    if (arguments.gdb)
        return debug(&arguments, &inputs, error) ? STATUS_OK : STATUS_USAGE;

    struct timing timing = choices_timing(&choices);
    struct check_options checks = check_options_of(&inputs.terms);
    checks.checker_every = arguments.heap_check;
    g_autoptr(Run) run = run_check(&inputs, checks, &timing);
    if (!choices.bits && !run_retry_at_32(run, &inputs, error))
        return STATUS_USAGE;
    run_show_output(run);
    g_autoptr(Results) results = run_finish(run);
    parallel_for(inputs.plugins->len, find_cause, &(struct finished){&inputs, results});
    if (arguments.folder)
        save_results(results, arguments.folder, error);
    print_results(results, arguments.style, arguments.verbose);
    if (*error)
        return STATUS_USAGE;
    return results_all_valid(results) ? STATUS_OK : STATUS_FAULT;
}
