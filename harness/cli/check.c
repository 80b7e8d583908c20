#include "check/verdict.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "trace/write.h"
#include "util/text.h"
#include <stdio.h>

enum { OPTION_SEED = OPTION_OWN };

struct arguments {
    struct choices *choices;
    const char *file;
    uint64_t seed;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->file = text;
    else if (key == OPTION_SEED)
        arguments->seed = options_whole(state, "--seed", text);
    else if (key == ARGP_KEY_END && arguments->choices->allocators->len != 1)
        argp_error(state, "name one allocator");
    else
        return options_default(key, text, state, arguments->choices);
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0,
             "Save the small trace there (default: fault.rep, or the next free name)", 0},
            {"seed", OPTION_SEED, "N", 0, "Other random workloads (1)", 0},
            {0}},
    .parser = parse,
    .args_doc = "ALLOCATOR",
    .doc = "Hunt for a fault, on the traces and on seeded workloads that the lab's lack, and "
           "shrink the "
           "first one to a few requests. With -f, shrink that trace's fault.\v"
           "Examples:\n  bench check path/to/lab\n  bench check mm.c -f app.trace -o small.rep",
    .children = (const struct argp_child[]){{&options_traces, 0, NULL, 0},
                                            {&options_contract, 0, NULL, 0},
                                            {&options_timeout, 0, NULL, 0},
                                            {0}},
};

static bool choose_file(struct arguments *arguments, GError **error)
{
    if (!arguments->file) {
        arguments->file = "fault.rep";
        for (int copy = 2; g_file_test(arguments->file, G_FILE_TEST_EXISTS); copy++)
            arguments->file = text_format("fault-%d.rep", copy);
    }
    return output_prepare(arguments->file, &trace_file, error);
}

static void print(GString *out)
{
    fputs(out->str, stdout);
    fflush(stdout);
    g_string_truncate(out, 0);
}

int command_check(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices;
    choices_init(&choices);
    choices.check_only = true;
    struct arguments arguments = {.choices = &choices, .seed = 1};
    options_parse(&parser, argc, argv, &arguments);
    enum hunt_range range = choices.files->len ? HUNT_GIVEN_TRACES : HUNT_OUR_TRACES_TOO;
    g_auto(Inputs) inputs = {0};
    g_auto(Hunt) hunt = {0};
    if (!inputs_make(&inputs, &choices, error) || !choose_file(&arguments, error) ||
        !hunt_for_fault(&inputs, range, arguments.seed, &hunt, error))
        return STATUS_USAGE;
    g_autoptr(GString) out = g_string_new(NULL);
    if (!hunt.fault) {
        bool has_harm = verdict_of_harm(&inputs, &hunt, out);
        if (!has_harm)
            verdict_of_no_fault(inputs.plugins->pdata[0], &hunt, out);
        print(out);
        return has_harm ? STATUS_FAULT : STATUS_OK;
    }
    verdict_headline(&hunt, out);
    print(out);
    if (!verdict_of_fault(&hunt, range, arguments.file, out, error))
        return STATUS_USAGE;
    print(out);
    return STATUS_FAULT;
}
