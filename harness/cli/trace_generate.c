#include "cli/commands.h"
#include "cli/options.h"
#include "trace/generate.h"
#include "trace/write.h"
#include "util/files.h"

enum { OPTION_SEED = OPTION_OWN };

struct arguments {
    char **words; /* the pattern, then its settings */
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
    else if (key == ARGP_KEY_ARGS)
        arguments->words = state->argv + state->next;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name a pattern");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static char *add_patterns(int key, const char *text, void *input)
{
    (void)input;
    if (key != ARGP_KEY_HELP_POST_DOC)
        return (char *)text;
    GString *help = g_string_new("Patterns, with their parameters' defaults:\n");
    trace_describe_patterns(help);
    return g_string_free(g_string_append(help, text), FALSE);
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0,
             "Write there, compressed if FILE ends in .zst (default: stdout)", 0},
            {"seed", OPTION_SEED, "N", 0, "Each seed gives a variant of its own (1)", 0},
            {0}},
    .parser = parse,
    .args_doc = "PATTERN [NAME=VALUE...]",
    .doc = "Make a synthetic trace. Unless it has threads, mdriver reads it too.\v"
           "\nExample:\n  bench trace generate binary small=24 large=200 -o mine.rep",
    .help_filter = add_patterns,
};

int command_trace_generate(int argc, char **argv, GError **error)
{
    struct arguments arguments = {.seed = 1};
    options_parse(&parser, argc, argv, &arguments);
    if (arguments.file && !output_prepare(arguments.file, &trace_file, error))
        return STATUS_USAGE;
    g_autoptr(Trace) trace = trace_generate(
        arguments.words[0], (const char *const *)arguments.words + 1, arguments.seed, error);
    if (!trace)
        return STATUS_USAGE;
    enum trace_style style = trace_format(trace) == 1 ? TRACE_COURSE : TRACE_NATIVE;
    return trace_write(trace, style, NULL, arguments.file, error) ? STATUS_OK : STATUS_USAGE;
}
