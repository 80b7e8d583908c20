/* describe.h - says what went wrong in a worker, in the terms of the user's trace and source. */
#pragma once
#include "measure/worker.h"

/* For a worker that has ended. The kind alone is cheap; the whole fault may run addr2line. */
enum fault_kind describe_kind(const struct worker *worker);
struct fault *describe_fault(const struct plan *plan, const struct plugin *plugin,
                             const struct trace *trace, const struct worker *worker);

struct fault *describe_build_error(const struct plan *plan, const struct plugin *plugin,
                                   const struct trace *trace);

/* For a worker that claims a result which cannot be true. */
struct fault *describe_false_report(const struct plan *plan, const struct plugin *plugin,
                                    const struct trace *trace);
