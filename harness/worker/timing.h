/* timing.h - the timed loop, which is the same for every allocator. */
#pragma once
#include "worker/protocol.h"

/* Runs warm passes for about mailbox->slice_ns, at least one, with the yardstick after each.
 * Leaves the median time of both in the mailbox. */
void timing_turn(const struct op *ops);

/* Runs a warm pass that times each request, and fills in mailbox->latency. */
void timing_latency(const struct op *ops);
