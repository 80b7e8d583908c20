#include "util/tool.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/shortage.h"
#include "util/text.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIMIT_SECONDS = 120, LIMIT_BYTES = 64 << 20 };

void tool_run_clear(struct tool_run *run)
{
    if (run->out) {
        g_string_free(run->out, TRUE);
        g_string_free(run->err, TRUE);
    }
    *run = (struct tool_run){0};
}

bool tool_require(const char *program, const char *package, GError **error)
{
    g_autofree char *path = g_find_program_in_path(program);
    return path || fail(error, "%s is not on the PATH; install the package %s", program, package);
}

static void take_output(struct pollfd *pipe, GString *text)
{
    char buffer[1 << 16];
    ssize_t length = read(pipe->fd, buffer, sizeof buffer);
    if (length > 0 && text->len < LIMIT_BYTES) {
        g_string_append_len(text, buffer, length);
    } else {
        close(pipe->fd);
        pipe->fd = -1;
    }
}

/* A sandbox takes the first signal as the word to end all that it holds. */
static void stop(pid_t pid)
{
    kill(pid, SIGTERM);
    g_usleep(G_USEC_PER_SEC / 5);
    kill(pid, SIGKILL);
}

bool tool_run(GPtrArray *argv, const char *folder, struct tool_run *run, GError **error)
{
    return tool_run_for(LIMIT_SECONDS, argv, folder, run, error);
}

bool tool_run_for(unsigned seconds, GPtrArray *argv, const char *folder, struct tool_run *run,
                  GError **error)
{
    tool_run_clear(run);
    struct pollfd pipes[2] = {{.events = POLLIN}, {.events = POLLIN}};
    GPid pid = 0;
    g_ptr_array_add(argv, NULL);
    /* What it says is read here, and kept in results. */
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LANGUAGE", "C", TRUE);
    errno = 0;
    bool started = g_spawn_async_with_pipes(
        folder, (char **)argv->pdata, environment,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, NULL, NULL, &pid,
        NULL, &pipes[0].fd, &pipes[1].fd, error);
    int number = errno;
    g_ptr_array_set_size(argv, (gint)argv->len - 1);
    if (!started) {
        shortage_exit_on(number, text_format("cannot run %s", (const char *)argv->pdata[0]));
        return false;
    }

    GString *texts[] = {run->out = g_string_new(NULL), run->err = g_string_new(NULL)};
    uint64_t deadline_ns = clock_now_ns() + seconds * UINT64_C(1000000000);
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        poll(pipes, 2, 1000);
        run->timed_out = clock_now_ns() > deadline_ns;
        if (run->timed_out)
            stop(pid);
        for (int i = 0; i < 2; i++)
            if (pipes[i].revents) {
                take_output(&pipes[i], texts[i]);
            } else if (run->timed_out && pipes[i].fd >= 0) {
                close(pipes[i].fd);
                pipes[i].fd = -1;
            }
    }
    int status = 0;
    run->succeeded = waitpid(pid, &status, 0) == pid && status == 0;
    return true;
}
