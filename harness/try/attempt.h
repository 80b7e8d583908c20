/* attempt.h - one run of the program: its set-up, and for a server the wait and the load. */
#pragma once
#include "model/program.h"
#include "try/input.h"
#include "try/task.h"

struct attempt {
    const struct program *program;
    struct input *input;
    char *const *environment;
    bool is_traced;
    const struct expectation *expectation; /* or NULL */
    double timeout_secs;

    struct task *task; /* the program's; NULL if it was interrupted */
    double wall_secs;  /* a server's is its load's */
    double total_secs;
    const char *failure; /* NULL if it succeeded */
    const char *output;  /* the last lines */
};

/* Fails on what is no allocator's doing, such as a command that is not there. */
bool attempt_make(struct attempt *attempt, GError **error);

/* "signal 11 (Segmentation fault)". */
const char *attempt_signal_name(int number);

void attempt_clear(struct attempt *attempt);
typedef struct attempt Attempt;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)
