/* task.h - `bench`'s side of a command that a keeper runs. */
#pragma once
#include "try/keeper.h"

/* Between these two, a signal that would end `bench` is only noted, so that it can clean up and
 * report. The second returns that signal, or 0. */
void tasks_begin(void);
int tasks_end(void);
bool tasks_are_interrupted(void);

struct task {
    pid_t keeper; /* 0 once it is done */
    struct account *account;
    bool was_lost; /* its keeper was killed */
};

struct task *task_start(const struct order *order);

/* Waits until either is done, and says whether one is. False too on an interrupt. `other` may be
 * NULL. */
bool task_wait(struct task *task, struct task *other, uint64_t deadline_ns);

/* Each returns once all its processes are gone. A server gets SIGTERM, and some time. */
void task_kill(struct task *task);
void task_end_server(struct task *task);

void task_free(struct task *task); /* and kill it */
typedef struct task Task;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)
