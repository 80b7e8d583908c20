/* process.h - `bench`'s end of one channel: it turns one heap's events into a trace as they come.
 */
#pragma once
#include "record/channel.h"
#include "trace/write.h"

struct process {
    uint32_t index; /* of its channel */
    uint64_t request_count, request_limit;
    struct trace_writer *writer;

    /* Set by process_finish. `pid` stays 0 if the channel was never opened. */
    pid_t pid;
    const char *name;
    char *command;
    bool is_fork, has_own_malloc, has_direct_new;
    bool is_cut_short; /* it made more requests than the trace holds */
    bool is_running;
    uint32_t thread_count;
    GString *comment; /* for the head of the trace */

    /* Private. */
    int fd;
    struct channel *channel;
    struct ledger *ledger;
    uint64_t read_count, skipped_count, stalled_since_ns;
};

/* `fd` is the shared file. `path` says whether to compress. */
struct process *process_new(int fd, uint32_t index, const char *path, uint64_t request_limit);
void process_free(struct process *process);

/* Converts some of the events that are waiting, and returns how many. */
size_t process_read(struct process *process);

/* Whether it has exited, been killed or become another program. */
bool process_is_gone(const struct process *process);

/* Converts what is left and gives up the channel. */
void process_finish(struct process *process);
