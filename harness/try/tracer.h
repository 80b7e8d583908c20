/* tracer.h - follows every process and thread of a command with ptrace, and stops one only when it
 * starts, ends or is about to give memory back. That takes time, so a traced run is never timed. */
#pragma once
#include "try/memory.h"
#include "try/service.h"

struct tracer_account {
    struct memory_account memory;
    struct service_account service;
    uint64_t malloc_bytes; /* all that was ever asked for, if the counter was preloaded */
    bool has_threads;
    int crash_signal; /* of the first process that crashed, at any depth; or 0 */
    char crashed[NAME_MAX + 1];
};

struct tracer {
    struct tracer_account *account;
    struct memory *memory;
    struct service *service; /* NULL if there is nothing to prove */
};

/* In the parent, before the child calls the next. False, with errno, if the system forbids it. */
bool tracer_begin(struct tracer *tracer, pid_t child, const struct expectation *expectation,
                  struct tracer_account *account);

/* In the child, just before its exec. Returns 0 or an errno. */
int tracer_submit(void);

/* Takes any status that waitpid gave, and lets a stopped thread go on. */
void tracer_handle(struct tracer *tracer, pid_t thread, int status);
