/* tool.h - runs another program, never through a shell. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct tool_run {
    bool succeeded; /* it exited with 0 */
    bool timed_out;
    GString *out, *err;
};

void tool_run_clear(struct tool_run *run);
typedef struct tool_run ToolRun;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ToolRun, tool_run_clear)

/* Fails unless `program` is on the PATH, naming the Debian package that has it. */
bool tool_require(const char *program, const char *package, GError **error);

/* Runs the words of `argv` in `folder` (NULL: here) with no input, for two minutes at most. Keeps
 * up to 64 MiB of each output. Fails only if it cannot be started. */
bool tool_run(GPtrArray *argv, const char *folder, struct tool_run *run, GError **error);
bool tool_run_for(unsigned seconds, GPtrArray *argv, const char *folder, struct tool_run *run,
                  GError **error);
