/* service.h - whether the allocator really serves each program that a command runs. */
#pragma once
#include "try/proc.h"
#include <glib.h>
#include <limits.h>

struct expectation {
    const char *library;       /* the file that is to be mapped, with links resolved */
    const char *preload;       /* what LD_PRELOAD is to begin with; or NULL */
    const GPtrArray *settings; /* "KEY=VALUE" */
};

struct service_account {
    /* Of the programs that it did not serve: why not, for the largest; and what they all took. */
    char refusal[PATH_MAX + 256];
    int64_t unserved_bytes;
    uint64_t unserved_cpu_ns;

    char largest[PATH_MAX];    /* the program that took the most memory */
    char linked[NAME_MAX + 1]; /* an allocator that one of them loads by itself; or empty */
};

struct service *service_new(const struct expectation *expectation, struct service_account *account);

void service_fork(struct service *service, pid_t parent, pid_t child);
void service_exec(struct service *service, pid_t process);

/* For a thread that is stopped, about to give memory back, to exec, or to end. */
void service_before_release(struct service *service, struct vitals vitals);
void service_before_exec(struct service *service, struct vitals vitals);
void service_before_exit(struct service *service, struct vitals vitals);

/* The allocator that a program's file has signs of, such as "jemalloc"; or NULL. Signs alone prove
 * nothing, since a program may carry an allocator that it seldom uses. */
const char *service_built_in(const char *path);
