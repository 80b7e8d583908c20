#include "cli/commands.h"
#include "util/files.h"
#include "util/shortage.h"
#include "util/text.h"
#include <argp.h>
#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

const char *argp_program_version = "malloc-bench " BENCH_VERSION;

static const struct command {
    const char *word, *second_word;
    command_function *run;
    const char *summary;
} commands[] = {
    {"list", NULL, command_list, "allocators, suites and scorings found here"},
    {"plot", NULL, command_plot, "charts and report.html from a results file"},
    {"gate", NULL, command_gate, "measure a baseline again; fail on a regression"},
    {"compare", NULL, command_compare, "two allocators, paired; or two results files"},
    {"check", NULL, command_check, "hunt for a fault, and shrink it to a small trace"},
    {"explain", NULL, command_explain, "where the points, the memory and the work go"},
    {"grade", NULL, command_grade, "a whole class, in a sandbox"},
    {"mdriver", NULL, command_mdriver, "mdriver's own flags and output, in a lab folder"},
    {"try", NULL, command_try, "run a real program under each allocator, and say which to use"},
    {"record", NULL, command_record, "record a real program's requests as a trace"},
    {"trace", "generate", command_trace_generate, "make a synthetic trace"},
    {"trace", "info", command_trace_info, "a trace's counts, peak, sizes and lifetimes"},
    {"trace", "convert", command_trace_convert,
     "import an mtrace or valgrind log; export for mdriver"},
};

static const char *full_name(const struct command *command)
{
    return command->second_word ? text_format("%s %s", command->word, command->second_word)
                                : command->word;
}

static void describe(GString *text, const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (!word || strcmp(commands[i].word, word) == 0)
            g_string_append_printf(text, "  %-16s %s\n", full_name(&commands[i]),
                                   commands[i].summary);
}

void commands_describe(GString *text) { describe(text, NULL); }

static int dispatch(int argc, char **argv, GError **error)
{
    bool is_group = false;
    for (size_t i = 0; i < G_N_ELEMENTS(commands) && argc > 1; i++) {
        const struct command *command = &commands[i];
        if (strcmp(argv[1], command->word) != 0)
            continue;
        is_group = true;
        int words = command->second_word ? 2 : 1;
        if (words == 2 && g_strcmp0(argv[2], command->second_word) != 0)
            continue;
        argv[words] = (char *)text_format("%s %s", path_base(argv[0]), full_name(command));
        return command->run(argc - words, argv + words, error);
    }
    if (!is_group)
        return command_run(argc, argv, error);
    g_autoptr(GString) text = g_string_new("choose one of these, each with its own --help:\n");
    describe(text, argv[1]);
    if (g_strcmp0(argv[2], "--help") == 0) {
        fputs(text->str, stdout);
        return STATUS_OK;
    }
    error_set(error, "%s", g_strchomp(text->str));
    return STATUS_USAGE;
}

int commands_main(int argc, char **argv)
{
    TEXT_SCOPE;
    argp_err_exit_status = STATUS_USAGE;
    shortage_watch();
    json_set_alloc_funcs(g_malloc, g_free); /* or it would leave out what it has no memory for */
    signal(SIGCHLD, SIG_DFL); /* if our parent ignored it, we could wait for no child */
    g_autoptr(GError) error = NULL;
    int status = dispatch(argc, argv, &error);
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        error_set(&error, "cannot write the output: %s", shortage_explain(errno, NULL));
    if (error)
        note("%s", error->message);
    return error ? STATUS_USAGE : status;
}
