#include "cli/commands.h"
#include "cli/options.h"
#include "cli/print.h"
#include "report/save.h"
#include "try/field.h"
#include "try/trial.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>
#include <string.h>

enum {
    OPTION_SETTINGS = OPTION_OWN,
    OPTION_LOAD,
    OPTION_READY,
    OPTION_PREPARE,
    OPTION_INPUT,
    OPTION_RUNS,
    OPTION_TIME,
    OPTION_TIMEOUT,
    OPTION_JSON,
    OPTION_CSV,
};

struct arguments {
    struct choices *choices;
    struct program *program;
    struct trial_options options;
    enum print_style style;
};

static void set_script(struct argp_state *state, char **script, const char *option,
                       const char *text)
{
    if (*script || !*text)
        argp_failure(state, STATUS_USAGE, 0, "give %s one shell command; join several with &&",
                     option);
    *script = g_strdup(text);
}

static int64_t parse_runs(struct argp_state *state, const char *text)
{
    options_number(state, "--runs", text, 1, 10000);
    return (int64_t)options_whole(state, "--runs", text);
}

static void check(struct argp_state *state, const struct program *program)
{
    if (!program->command->len)
        argp_failure(state, STATUS_USAGE, 0, "name a command to run, after --");
    if (program->ready && !program->load)
        argp_failure(state, STATUS_USAGE, 0, "--ready is for a server; give its load with --load");
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct program *program = arguments->program;
    if (key == OPTION_SETTINGS)
        arguments->choices->presets = true;
    else if (key == OPTION_LOAD)
        set_script(state, &program->load, "--load", text);
    else if (key == OPTION_READY)
        set_script(state, &program->ready, "--ready", text);
    else if (key == OPTION_PREPARE)
        set_script(state, &program->prepare, "--prepare", text);
    else if (key == OPTION_INPUT)
        program->input = text;
    else if (key == OPTION_RUNS)
        program->runs = parse_runs(state, text);
    else if (key == OPTION_TIME)
        arguments->options.time = options_number(state, "--time", text, 0.001, 1e6);
    else if (key == OPTION_TIMEOUT)
        arguments->options.timeout = options_number(state, "--timeout", text, 0.01, 1e6);
    else if (key == OPTION_JSON || key == OPTION_CSV)
        print_choose(state, &arguments->style, key == OPTION_JSON ? PRINT_JSON : PRINT_CSV);
    else if (key == 'o')
        arguments->options.folder = text;
    else if (key == ARGP_KEY_END)
        check(state, program);
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"settings", OPTION_SETTINGS, NULL, 0,
             "Add a row for each well-known setting of each production allocator", 0},
            {NULL, 0, NULL, 0, "The command:", 1},
            {"input", OPTION_INPUT, "FILE", 0,
             "Its standard input (default: what is piped to bench)", 0},
            {"prepare", OPTION_PREPARE, "CMD", 0,
             "A shell command to run before each run, unmeasured", 0},
            {"load", OPTION_LOAD, "CMD", 0,
             "COMMAND is a server, which lives until this shell command ends", 0},
            {"ready", OPTION_READY, "CMD", 0, "Start the load once this shell command succeeds", 0},
            {NULL, 0, NULL, 0, "Runs:", 2},
            {"runs", OPTION_RUNS, "N", 0, "Exactly N runs for memory and N for time, for each row",
             0},
            {"time", OPTION_TIME, "SECONDS", 0, "Start no extra round after this long (60)", 0},
            {"timeout", OPTION_TIMEOUT, "SECONDS", 0,
             "For one run (600 for the first; then 10 and 20 times the first)", 0},
            {NULL, 0, NULL, 0, "Output:", 3},
            {"json", OPTION_JSON, NULL, 0, "JSON alone on stdout", 0},
            {"csv", OPTION_CSV, NULL, 0, "CSV alone on stdout", 0},
            {"output", 'o', "DIR", 0,
             "Also write results.json, results.csv and each lab allocator's .so there", 0},
            {0}},
    .parser = parse,
    .args_doc = "[ALLOCATOR...] -- COMMAND...",
    .doc =
        "Run a program many times under each allocator, and compare its memory and time with "
        "glibc's. ALLOCATOR is a name, a .so, an mm.c or a lab folder, with any @VARIABLE=VALUE. "
        "The default is every installed production allocator.\v"
        "Examples:\n"
        "  bench try -- ./app data.txt\n"
        "  bench try --settings -- ./app\n"
        "  bench try glibc@MALLOC_ARENA_MAX={1,2} mm.c -- ./app\n"
        "  bench try --ready 'redis-cli ping' --load redis-benchmark -- redis-server\n\n"
        "Exit status: 0 all well, 1 a row failed, 2 bad usage or a program that cannot be "
        "measured.",
};

/* Returns the number of arguments before the command. */
static int take_command(int argc, char **argv, struct program *program)
{
    int own = 1;
    while (own < argc && strcmp(argv[own], "--") != 0)
        own++;
    program->command = texts_new();
    for (int i = own + 1; i < argc; i++)
        texts_add(program->command, argv[i]);
    output_spare_arguments(argv + MIN(own + 1, argc));
    return own;
}

int command_try(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    g_autoptr(Results) results = results_begin();
    struct program *program = results->program = schema_new(&program_schema);
    struct arguments arguments = {&choices, program, {NAN, NAN, true, NULL}, PRINT_TEXT};
    options_parse(&parser, take_command(argc, argv, program), argv, &arguments);
    const char *folder = arguments.options.folder;
    program->folder = text_intern(path_absolute("."));
    output_spare(program->input ? program->input : "");
    g_auto(Inputs) inputs;
    inputs_init(&inputs);
    if ((folder && !save_prepare(folder, error)) || !field_choose(&inputs, &choices, error) ||
        !field_build(&inputs, error))
        return STATUS_USAGE;
    if (choices.presets)
        inputs_add_presets(&inputs);
    int interruption = 0;
    if (!trial_run(results, &inputs, &arguments.options, &interruption, error))
        return STATUS_USAGE;
    const struct entry *glibc = results->allocators->pdata[0];
    if (folder && gauge_count(&glibc->usage->gauges[PEAK_MEMORY]))
        save_results(results, folder, error);
    print_results(results, arguments.style, false);
    if (*error)
        return STATUS_USAGE;
    return interruption                 ? 128 + interruption
           : results_all_valid(results) ? STATUS_OK
                                        : STATUS_FAULT;
}
