/* timing.h - the timed loop, which is the same for every allocator. */
#pragma once
#include "worker/protocol.h"

/* Runs the passes that the mailbox asks for, with the yardstick after each, and leaves there the
 * median times of the timed ones. */
void timing_turn(const struct op *ops);

/* Runs a warm pass that times each request, and fills in mailbox->latency. */
void timing_latency(const struct op *ops);

/* Lets go of what it holds for this trace. It must have timed it, and no pass may have strayed. */
void timing_forget(void);
