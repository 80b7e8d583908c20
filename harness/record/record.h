/* record.h - runs a command under the recorder, and holds the traces of all its processes. */
#pragma once
#include "record/process.h"

struct recording {
    pid_t pid;              /* of the top process */
    int wait_status;        /* its status, as from waitpid */
    GPtrArray *processes;   /* struct process, finished, in the order they began */
    GArray *missed;         /* struct launch: programs that the recorder was not loaded into */
    uint32_t failure_count; /* forked processes that could not reach `bench` */
};

void recording_clear(struct recording *recording);
typedef struct recording Recording;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Recording, recording_clear)

/* Returns when the top process has ended, and fails only if it cannot be started. The command has
 * our input and output, and gets the signals that are sent to us. They stay blocked afterwards, so
 * that a second Ctrl-C does not cost the traces. `path` says whether to compress. */
bool record_run(char **argv, const char *path, uint64_t request_limit, struct recording *recording,
                GError **error);
