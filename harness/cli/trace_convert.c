#include "cli/commands.h"
#include "cli/options.h"
#include "trace/course.h"
#include "trace/import.h"
#include "trace/write.h"
#include "util/files.h"
#include <string.h>

enum { OPTION_FROM = OPTION_OWN, OPTION_TO };

struct arguments {
    const char *input, *output, *from, *to;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->output = text;
    else if (key == OPTION_FROM)
        arguments->from = text;
    else if (key == OPTION_TO && (strcmp(text, "trace") == 0 || strcmp(text, "course") == 0))
        arguments->to = text;
    else if (key == OPTION_TO)
        argp_failure(state, STATUS_USAGE, 0, "--to %s: give trace or course", text_name(text));
    else if (key == ARGP_KEY_ARG && !arguments->input)
        arguments->input = text;
    else if (key == ARGP_KEY_ARG || key == ARGP_KEY_NO_ARGS)
        argp_failure(state, STATUS_USAGE, 0, "name one file to read, and the output with -o");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0,
             "Write there, compressed if FILE ends in .zst (default: stdout)", 0},
            {"from", OPTION_FROM, "FORMAT", 0, IMPORT_FORMATS " (default: by the first lines)", 0},
            {"to", OPTION_TO, "FORMAT", 0,
             "trace, or course for mdriver (default: course if FILE ends in .rep)", 0},
            {0}},
    .parser = parse,
    .args_doc = "INPUT",
    .doc = "Turn a log into a trace, or a trace into one that mdriver reads. What is lost on the "
           "way is said on stderr.\v"
           "Examples:\n  valgrind --trace-malloc=yes --log-file=ls.log ls\n"
           "  bench trace convert ls.log -o ls.trace\n  bench trace convert ls.trace -o ls.rep",
};

static bool is_for_course(const struct arguments *arguments)
{
    if (arguments->to)
        return strcmp(arguments->to, "course") == 0;
    return arguments->output &&
           g_regex_match_simple("\\.rep(\\.zst)?$", arguments->output, G_REGEX_RAW, 0);
}

static bool convert(const struct arguments *arguments, GString *losses, GError **error)
{
    g_autoptr(Trace) trace = trace_import(arguments->input, arguments->from, losses, error);
    if (!trace)
        return false;
    if (is_for_course(arguments)) {
        g_autoptr(Trace) course = trace_for_course(trace, losses, error);
        return course && trace_write(course, TRACE_COURSE, NULL, arguments->output, error);
    }
    g_autofree char *comment = g_strdup_printf("converted from: %s\n%s", trace->name, losses->str);
    return trace_write(trace, TRACE_NATIVE, g_strchomp(comment), arguments->output, error);
}

int command_trace_convert(int argc, char **argv, GError **error)
{
    struct arguments arguments = {0};
    options_parse(&parser, argc, argv, &arguments);
    g_autoptr(GString) losses = g_string_new(NULL);
    output_spare(arguments.input);
    if ((arguments.output && !output_prepare(arguments.output, &trace_file, error)) ||
        !convert(&arguments, losses, error))
        return STATUS_USAGE;
    import_note_losses(losses);
    return STATUS_OK;
}
