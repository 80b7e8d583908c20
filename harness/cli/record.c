#include "cli/commands.h"
#include "cli/options.h"
#include "record/save.h"
#include "util/files.h"
#include "util/shortage.h"
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { OPTION_MAX_REQUESTS = OPTION_OWN };

struct arguments {
    char **command;
    const char *file;
    uint64_t request_limit;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    if (key == 'o')
        arguments->file = text;
    else if (key == OPTION_MAX_REQUESTS)
        arguments->request_limit =
            (uint64_t)options_number(state, "--max-requests", text, 1, TRACE_MAX_REQUESTS);
    else if (key == ARGP_KEY_ARGS)
        arguments->command = state->argv + state->next;
    else if (key == ARGP_KEY_NO_ARGS)
        argp_failure(state, STATUS_USAGE, 0, "name a command to run, after --");
    else if (key == ARGP_KEY_SUCCESS && !(arguments->file && *arguments->file))
        argp_failure(state, STATUS_USAGE, 0, "name the trace to write, with -o FILE");
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){{"output", 'o', "FILE", 0,
                                      "The top process's trace, compressed if FILE ends in .zst",
                                      0},
                                     {"max-requests", OPTION_MAX_REQUESTS, "N", 0,
                                      "Keep the first N requests of each process (100,000,000)", 0},
                                     {0}},
    .parser = parse,
    .args_doc = "-o FILE -- COMMAND...",
    .doc = "Run a command and record its calls of the allocator.\v"
           "Every other process gets a trace beside FILE; all are listed on stderr. The command's "
           "input, output and exit status pass through.\n\n"
           "Example:\n  bench record -o db.trace.zst -- sqlite3 test.db '.read load.sql'\n"
           "  bench --system -f db.trace.zst",
};

/* A shell treats a command that a signal ended differently from one that exited. */
static int end_like(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0); /* our core would replace the program's */
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return 128 + number;
}

int command_record(int argc, char **argv, GError **error)
{
    struct arguments arguments = {.request_limit = TRACE_MAX_REQUESTS};
    options_parse(&parser, argc, argv, &arguments);
    g_auto(Recording) recording = {0};
    output_spare_arguments(arguments.command);
    shortage_restore_limits();
    bool is_recorded =
        output_prepare(arguments.file, &trace_file, error) &&
        record_run(arguments.command, arguments.file, arguments.request_limit, &recording, error) &&
        recording_save(&recording, arguments.file, error);
    return is_recorded ? end_like(recording.wait_status) : STATUS_USAGE;
}
