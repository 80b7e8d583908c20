/* trouble.h - tells the machine's doing from the allocator's, in a worker that has ended. */
#pragma once
#include "supervise/child.h"

/* By a signal that no bug raises: the kernel's when memory runs out, or a person's. */
bool trouble_was_killed(const struct child *child);

/* Each ends the program, naming the cause, if the machine is to blame. */
void trouble_exit_if_unstarted(const struct child *child);
void trouble_exit_if_ended(const struct child *child);
