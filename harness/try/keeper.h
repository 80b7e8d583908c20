/* keeper.h - runs one command under a process of ours, which adopts all that the command leaves,
 * adds up their CPU time, and sees that none outlives the run or `bench`. */
#pragma once
#include "try/tracer.h"
#include <signal.h>

struct order {
    char *const *argv, *const *environment;
    const char *folder;
    int input;         /* a descriptor; -1 for none */
    bool is_server;    /* it may put itself in the background, and runs until it is told to end */
    bool keeps_stdout; /* as well as stderr */
    bool is_traced;
    const struct expectation *expectation; /* for a traced run to prove; or NULL */
};

/* What a keeper writes, in memory that it shares with `bench`. */
struct account {
    enum { BEGUN, NOT_TRACED, NOT_ENTERED, NOT_STARTED, NOT_FORKED } start;
    int start_errno;
    bool ended_by_itself; /* then with this status */
    int wait_status;
    uint64_t start_ns, end_ns, cpu_ns;
    unsigned leftovers; /* processes that outlived the command, and were killed */
    char output[2048];  /* the end of it */
    struct tracer_account trace;
};

/* To a keeper. SIGTERM makes it kill everything at once. */
enum { KEEPER_END_SERVER = SIGUSR1 };

/* The life of a process that was just forked from `parent`, with its signals blocked. The command
 * gets `mask`. */
_Noreturn void keeper_live(const struct order *order, struct account *account, pid_t parent,
                           const sigset_t *mask);
