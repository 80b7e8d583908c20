/* process.h - `bench`'s end of one channel: it turns one heap's events into a trace as they come.
 */
#pragma once
#include "record/meter.h"
#include "record/scribe.h"

struct process {
    uint32_t index; /* of its channel */
    struct scribe scribe;

    /* Set by process_finish. `pid` stays 0 if the channel was never opened. */
    pid_t pid;
    const char *name;
    char *command;
    bool is_fork, has_own_malloc, has_direct_new;
    bool is_running;
    bool is_hidden;       /* /proc did not show it, so its large blocks count as written whole */
    uint64_t reach_bytes; /* the most of its memory that can have been malloc's */
    struct witness witness;
    GString *comment; /* for the head of the trace */

    /* Private. */
    int fd;
    struct channel *channel;
    uint64_t read_count, skipped_count, stalled_since_ns;
    struct meter meter;
    uint64_t start_ns, due_ns;
    uint64_t horizon; /* the events before this ticket came before the last look */
    bool has_left;    /* its last event was its farewell */
};

/* `fd` is the shared file. `path` says whether to compress. */
struct process *process_new(int fd, uint32_t index, const char *path, uint64_t request_limit);
void process_free(struct process *process);

/* Converts some of the events that are waiting, and returns how many. */
size_t process_read(struct process *process);

/* Whether it waits for a look that more reading would come to. */
bool process_is_waiting(const struct process *process);

/* Whether it has exited, been killed or become another program. */
bool process_is_gone(const struct process *process);

/* Whether most of its memory did not come from malloc. For a finished process. */
bool process_has_other_memory(const struct process *process);

/* Converts what is left and gives up the channel. */
void process_finish(struct process *process);
