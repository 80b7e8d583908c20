#include "cli/commands.h"
#include "cli/options.h"
#include "report/profile_view.h"
#include "trace/import.h"
#include "util/text.h"

enum { OPTION_JSON = OPTION_OWN };

struct arguments {
    const char *file;
    bool json;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == OPTION_JSON)
        arguments->json = true;
    else if (key == ARGP_KEY_ARG && !arguments->file)
        arguments->file = text;
    else if (key == ARGP_KEY_ARG || key == ARGP_KEY_NO_ARGS)
        argp_failure(state, STATUS_USAGE, 0, "name one trace");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options = (const struct argp_option[]){{"json", OPTION_JSON, NULL, 0, "Print JSON", 0}, {0}},
    .parser = parse,
    .args_doc = "TRACE",
    .doc = "Describe a trace, or an mtrace or valgrind log: counts, peak, sizes and lifetimes.\v"
           "A lifetime is the number of requests from a block's allocation to its free.\n\n"
           "Example:\n  bench trace info traces/programs/sqlite.trace.zst",
};

int command_trace_info(int argc, char **argv, GError **error)
{
    struct arguments arguments = {0};
    options_parse(&parser, argc, argv, &arguments);
    g_autoptr(GString) losses = g_string_new(NULL);
    g_autoptr(Trace) trace = trace_import(arguments.file, NULL, losses, error);
    if (!trace)
        return STATUS_USAGE;
    import_note_losses(losses);
    struct profile *profile = schema_new(&profile_schema);
    profile_measure(trace, profile);
    g_autoptr(GString) text = g_string_new(NULL);
    if (arguments.json)
        g_string_append(text, text_take(schema_write(&profile_schema, profile, ".")));
    else
        profile_as_text(profile, text);
    fputs(text->str, stdout);
    schema_free(&profile_schema, profile);
    return STATUS_OK;
}
