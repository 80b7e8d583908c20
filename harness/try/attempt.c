#include "try/attempt.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/list.h"
#include "util/shortage.h"
#include "util/text.h"
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LINES = 10, FIRST_PROBE_NS = 5000000, LAST_PROBE_NS = 500000000 };

/* A shell command that is not measured, and gets no allocator. */
static struct task *start_helper(const struct attempt *attempt, char *script, bool keeps_stdout)
{
    return task_start(&(struct order){.argv = (char *[]){"/bin/sh", "-c", script, NULL},
                                      .environment = environ,
                                      .folder = attempt->program->folder,
                                      .input = -1,
                                      .keeps_stdout = keeps_stdout});
}

static uint64_t deadline(const struct attempt *attempt)
{
    return clock_now_ns() + (uint64_t)(attempt->timeout_secs * 1e9);
}

static bool has_succeeded(const struct task *task)
{
    return !task->keeper && task->account->ended_by_itself && !task->account->wait_status;
}

const char *attempt_signal_name(int number)
{
    return text_format("signal %d (%s)", number, g_strsignal(number));
}

/* For a task that is done. */
static const char *ending(const struct attempt *attempt, const struct task *task)
{
    int status = task->account->wait_status;
    if (!task->account->ended_by_itself)
        return text_format("timed out after %.3g s", attempt->timeout_secs);
    if (WIFSIGNALED(status))
        return text_format("was ended by %s", attempt_signal_name(WTERMSIG(status)));
    return text_format("exited with status %d", WEXITSTATUS(status));
}

static const char *last_lines(const struct task *task)
{
    const char *text = text_lines(g_strchomp(task->account->output));
    const char *start = text + strlen(text);
    for (int lines = 0; start > text && (start[-1] != '\n' || ++lines < OUTPUT_LINES);)
        start--;
    return start;
}

static bool check_start(const struct attempt *attempt, const struct task *task, GError **error)
{
    int number = task->account->start_errno;
    if (task->was_lost)
        return fail(error, "the process that watches the command was killed; try again");
    switch (task->account->start) {
    case BEGUN:
        return true;
    case NOT_TRACED:
        return fail(error, "cannot watch the command's memory: %s",
                    shortage_explain(number, "that needs ptrace and seccomp, and no other tracer"));
    case NOT_ENTERED:
        return fail(error, "cannot enter %s: %s", attempt->program->folder, g_strerror(number));
    default:
        return fail(error, "cannot run %s: %s", (const char *)attempt->program->command->pdata[0],
                    shortage_explain(number, "check the command"));
    }
}

static bool prepare(const struct attempt *attempt, GError **error)
{
    g_autoptr(Task) task = start_helper(attempt, attempt->program->prepare, true);
    task_wait(task, NULL, deadline(attempt));
    task_kill(task);
    const char *output = last_lines(task);
    return check_start(attempt, task, error) &&
           (has_succeeded(task) || tasks_are_interrupted() ||
            fail(error, "--prepare %s%s%s", ending(attempt, task), *output ? ":\n" : "", output));
}

static void blame(struct attempt *attempt, const char *failure, const struct task *helper)
{
    task_kill(attempt->task);
    const char *own = last_lines(attempt->task), *other = helper ? last_lines(helper) : "";
    attempt->failure = failure;
    attempt->output = text_format("%s%s%s", own, *own && *other ? "\n" : "", other);
}

static void await_readiness(struct attempt *attempt)
{
    struct task *server = attempt->task;
    uint64_t deadline_ns = deadline(attempt);
    for (uint64_t pause_ns = FIRST_PROBE_NS;;
         pause_ns = MIN(pause_ns + pause_ns / 4, LAST_PROBE_NS)) {
        g_autoptr(Task) probe = start_helper(attempt, attempt->program->ready, true);
        task_wait(probe, server, deadline_ns);
        if (has_succeeded(probe))
            return;
        task_kill(probe);
        if (task_wait(server, NULL, clock_now_ns() + pause_ns))
            blame(attempt,
                  text_format("the server %s before it was ready", ending(attempt, server)), NULL);
        else if (clock_now_ns() > deadline_ns || tasks_are_interrupted())
            blame(attempt, text_format("--ready did not succeed in %.3g s", attempt->timeout_secs),
                  probe);
        if (attempt->failure)
            return;
    }
}

static double seconds_of(const struct account *account)
{
    return (double)(account->end_ns - account->start_ns) / 1e9;
}

/* A load may end by telling the server to. Once it has been sent SIGTERM, only a crash is wrong. */
static void apply_load(struct attempt *attempt)
{
    struct task *server = attempt->task;
    g_autoptr(Task) load = start_helper(attempt, attempt->program->load, false);
    uint64_t deadline_ns = deadline(attempt);
    if (task_wait(load, server, deadline_ns) && has_succeeded(server))
        task_wait(load, NULL, deadline_ns);
    task_kill(load);
    task_end_server(server);
    const struct account *account = server->account;
    attempt->wall_secs = seconds_of(load->account);
    int status = account->wait_status;
    if (account->ended_by_itself &&
        (status || account->end_ns + (uint64_t)(attempt->wall_secs * 1e8) < load->account->end_ns))
        blame(attempt, text_format("the server %s before the load ended", ending(attempt, server)),
              NULL);
    else if (!has_succeeded(load))
        blame(attempt,
              text_format("the load %s%s", ending(attempt, load),
                          attempt->program->ready ? "" : " (with no --ready, it starts at once)"),
              load);
    else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGTERM && WTERMSIG(status) != SIGKILL)
        blame(attempt,
              text_format("the server was ended by %s as it shut down",
                          attempt_signal_name(WTERMSIG(status))),
              NULL);
}

static void await_end(struct attempt *attempt)
{
    task_wait(attempt->task, NULL, deadline(attempt));
    task_kill(attempt->task);
    attempt->wall_secs = seconds_of(attempt->task->account);
    if (!has_succeeded(attempt->task))
        blame(attempt, text_format("it %s", ending(attempt, attempt->task)), NULL);
}

static void start_program(struct attempt *attempt)
{
    const struct program *program = attempt->program;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    g_ptr_array_extend(argv, program->command, NULL, NULL);
    g_ptr_array_add(argv, NULL);
    struct order order = {.argv = (char **)argv->pdata,
                          .environment = attempt->environment,
                          .folder = program->folder,
                          .input = input_open(attempt->input),
                          .is_server = program->load,
                          .keeps_stdout = program->load,
                          .is_traced = attempt->is_traced,
                          .expectation = attempt->expectation};
    attempt->task = task_start(&order);
    if (order.input >= 0)
        close(order.input);
}

bool attempt_make(struct attempt *attempt, GError **error)
{
    const struct program *program = attempt->program;
    uint64_t start_ns = clock_now_ns();
    if (program->prepare && !prepare(attempt, error))
        return false;
    if (tasks_are_interrupted())
        return true;
    start_program(attempt);
    if (program->ready)
        await_readiness(attempt);
    if (!attempt->failure)
        (program->load ? apply_load : await_end)(attempt);
    attempt->total_secs = (double)(clock_now_ns() - start_ns) / 1e9;
    if (!attempt->failure)
        attempt->output = last_lines(attempt->task);
    if (!tasks_are_interrupted())
        return input_finish_saving(attempt->input, error) &&
               check_start(attempt, attempt->task, error);
    attempt_clear(attempt);
    return true;
}

void attempt_clear(struct attempt *attempt) { g_clear_pointer(&attempt->task, task_free); }
