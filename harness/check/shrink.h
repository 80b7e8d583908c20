/* shrink.h - cuts a failing trace down, in requests and in sizes, while it still fails. */
#pragma once
#include "check/hunt.h"

/* Returns a trace with a fault of the same kind as the hunt's, from which no request can be taken,
 * unless `seconds` run out first. `is_finished` says which. */
struct trace *shrink(const struct hunt *hunt, double seconds, bool *is_finished);
