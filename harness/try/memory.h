/* memory.h - the resident memory of a tree of processes, as its tracer sees it change.
 *
 * Memory falls only when a process gives some back or ends, and the tracer stops it just before. So
 * a lone process's peak is always seen. Several are also sampled, since they change together. */
#pragma once
#include "try/proc.h"

enum { MEMORY_POINTS = 400, MEMORY_TICK_NS = 2000000 };

struct memory_account {
    int64_t peak_bytes;
    double mean_bytes;
    unsigned processes;   /* the most at once */
    uint64_t interval_ns; /* the longest between samples of several processes */

    /* The highest reading in each step of time; 0 where there was none. */
    int64_t points[MEMORY_POINTS];
    unsigned point_count;
    uint64_t step_ns;
};

struct memory *memory_new(struct memory_account *account);

/* A process has its own memory from its fork or its exec. A child of vfork has none until then. */
void memory_fork(struct memory *memory, pid_t child);
void memory_exec(struct memory *memory, pid_t process);
void memory_forget(struct memory *memory, pid_t process);

/* For a thread that is stopped, about to give memory back or to end. */
void memory_before_release(struct memory *memory, struct vitals vitals);
void memory_before_exit(struct memory *memory, struct vitals vitals);

/* Takes a sample if one is due. */
void memory_tick(struct memory *memory);

/* Takes the last. Nothing after it counts. */
void memory_close(struct memory *memory);
