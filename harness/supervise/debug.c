#include "supervise/debug.h"
#include "plugin/build.h"
#include "supervise/launch.h"
#include "supervise/replay.h"
#include "util/error.h"
#include "util/list.h"
#include "util/text.h"
#include "util/tool.h"
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

static bool parse_where(const char *where, const struct trace *trace, struct job *job,
                        GError **error)
{
    g_auto(GStrv) parts = g_strsplit(where, ":", 2);
    guint64 op = NO_OP, pass = 1;
    if (!parts[0] ||
        (!g_str_equal(parts[0], "init") &&
         !g_ascii_string_to_unsigned(parts[0], 10, 0, trace->op_count - 1, &op, NULL)) ||
        (parts[1] && !g_ascii_string_to_unsigned(parts[1], 10, 1, 2, &pass, NULL)))
        return fail(error,
                    "--gdb %s: give a request from 0 to %u or init, and :2 for the second pass",
                    where, trace->op_count - 1);
    job->stop_op = (uint32_t)op;
    job->stop_pass = (uint32_t)pass;
    return true;
}

/* Runs the checking passes with our terminal, and waits. */
static void run_under(GPtrArray *debugger, struct subject subject, const struct job *job)
{
    struct child child = {.subject = subject, .job = *job};
    launch(&child, debugger, -1);
    send(child.socket, &(unsigned char){COMMAND_CHECK}, 1, MSG_NOSIGNAL);
    shutdown(child.socket, SHUT_WR);
    signal(SIGINT, SIG_IGN); /* it is the debugger's */
    waitpid(child.spawned, NULL, 0);
    launch_release(&child);
}

/* Optimizing hides variables, but some faults come only with it. */
static struct plugin *readable_build(struct subject subject, bool calls_checker)
{
    g_autoptr(Plugin) readable = plugin_rebuild(subject.plugin, FOR_DEBUGGER, NULL, NULL);
    if (!readable)
        return NULL;
    struct check_options options = check_options_of(subject.terms);
    options.checker_every = calls_checker;
    options.omits_backtraces = true;
    g_auto(Replay) before = replay_check(subject, &options);
    subject.plugin = readable;
    g_auto(Replay) after = replay_check(subject, &options);
    if (fault_is_same(before.fault, after.fault))
        return g_steal_pointer(&readable);
    note("it behaves otherwise when it is not optimized, so some variables cannot be printed");
    return NULL;
}

bool debug_stop_at(struct subject subject, const char *where, bool calls_checker, GError **error)
{
    const struct plugin *plugin = subject.plugin;
    const struct trace *trace = subject.trace;
    if (!plugin->library)
        return fail(error, "%s does not build:\n%s", plugin->name, plugin->build_error);
    g_autoptr(Plugin) readable = readable_build(subject, calls_checker);
    subject.plugin = readable ? readable : plugin;
    struct job job = job_for(subject);
    job.check_every = calls_checker;
    if (!parse_where(where, trace, &job, error) || !tool_require("gdb", "gdb", error))
        return false;

    /* The worker raises SIGTRAP just before the call, and gdb then runs on into it. */
    const char *function = job.stop_op == NO_OP && plugin->interface->init ? plugin->interface->init
                           : job.stop_op == NO_OP
                               ? "malloc"
                               : plugin_function(plugin, trace->ops[job.stop_op].kind);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    list_add(argv, "gdb", "-q");
    if (plugin->preload)
        list_add(argv, "-ex",
                 text_format("set environment LD_PRELOAD %s", text_name(plugin->preload)));
    list_add(argv, "-ex", "run", "-ex", text_format("tbreak %s", function), "-ex", "continue",
             "--args");
    run_under(argv, subject, &job);
    return true;
}
