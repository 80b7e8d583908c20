/* child.h - `bench`'s handle on one worker process. Private to this layer: all that it holds is
 * raw, and the layers above get checked values instead. */
#pragma once
#include "supervise/job.h"
#include <sys/types.h>

struct child {
    struct subject subject;
    struct job job; /* as it was sent */
    struct time_limits limits;
    uint64_t memory_limit; /* of resident bytes; 0: none */

    struct mailbox *mailbox;
    enum command command;              /* the last one */
    bool is_reused;                    /* it has had another trace before */
    uint64_t cpu_ns;                   /* used so far, by our clock */
    GString *output;                   /* what the allocator printed; see `output_cap` */
    size_t output_cap, output_dropped; /* past the cap, bytes are dropped from the middle */
    enum fault_kind verdict; /* if we ended it: `hang`, `timeout`, or `crash` for its memory */
    int wait_status;

    size_t mailbox_bytes;
    pid_t spawned, pid; /* they differ when a wrapper starts the worker; 0 once it has ended */
    int socket, output_fd;
};

/* Starts a worker and waits until it is ready. It dies with the calling thread. */
struct child *child_start(struct subject subject, const struct job *job, struct time_limits limits);

/* Returns false if the worker ended instead of finishing the command. If that was the machine's
 * doing and not the allocator's, the program ends. */
bool child_run(struct child *child, enum command command);

/* Turns a worker that has timed one trace to another, which costs far less than a new worker. It is
 * false if that cannot be done, and the child is then only to be freed. */
bool child_reuse(struct child *child, struct subject subject, const struct job *job);

/* The same for one that has checked a trace in a sandbox, which costs more to make than a process.
 * The worker is as fresh as a new one, but what it prints is lost. */
bool child_renew(struct child *child, struct subject subject, const struct job *job);

void child_free(struct child *child);
typedef struct child Child;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/* A string of the mailbox, which may not be terminated or be text at all. */
#define mailbox_text(field) text_name(text_format("%.*s", (int)sizeof(field) - 1, field))
