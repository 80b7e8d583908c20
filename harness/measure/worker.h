/* worker.h - `bench`'s handle on one worker process, and the watch that it keeps over it. */
#pragma once
#include "measure/job.h"
#include "measure/watch.h"
#include <sys/types.h>

struct worker {
    struct mailbox *mailbox;
    struct job job;                    /* as it was sent */
    uint64_t cpu_ns;                   /* used so far, by our clock */
    GString *output;                   /* what the allocator printed; see `output_cap` */
    size_t output_cap, output_dropped; /* past the cap, bytes are dropped from the middle */
    struct time_limits limits;
    const struct plugin *plugin;
    const struct trace *trace;
    enum command command;    /* the last one */
    uint64_t memory_limit;   /* of resident bytes; 0: none */
    enum fault_kind verdict; /* if we ended it: `hang`, `timeout`, or `crash` for its memory */
    int wait_status;

    size_t mailbox_bytes;
    pid_t child, pid; /* they differ when a wrapper starts the worker */
    int socket, output_fd;
};

/* Starts a worker and waits until it is ready. It dies with the calling thread. */
struct worker *worker_start(const struct plan *plan, const struct plugin *plugin,
                            const struct trace *trace, const struct job *job);

/* Returns false if the worker ended instead of finishing the command. If that was the machine's
 * doing and not the allocator's, the program ends. */
bool worker_run(struct worker *worker, enum command command);

/* Runs the checking passes under the program in `debugger`, with the terminal, and waits. */
void worker_debug(const struct plugin *plugin, const struct trace *trace, const struct job *job,
                  GPtrArray *debugger);

void worker_free(struct worker *worker);
G_GNUC_UNUSED static void worker_cleanup(struct worker **worker) { worker_free(*worker); }
#define WORKER_AUTO __attribute__((cleanup(worker_cleanup))) struct worker

/* A string of the mailbox, which may not be terminated or be text at all. */
#define worker_text(field) text_name(text_format("%.*s", (int)sizeof(field) - 1, field))
