/* shrink.h - cuts a failing trace down, in requests and in sizes, while it still fails. */
#pragma once
#include "measure/plan.h"

/* Returns a trace with a fault of the same kind as `fault`, from which no request can be taken,
 * unless `seconds` run out first. `is_finished` says which. */
struct trace *shrink(const struct plan *plan, const struct plugin *plugin,
                     const struct trace *trace, const struct fault *fault, double seconds,
                     bool *is_finished);
