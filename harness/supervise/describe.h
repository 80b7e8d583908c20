/* describe.h - says what went wrong in a worker, in the terms of the user's trace and source.
 * Private to this layer. */
#pragma once
#include "supervise/child.h"

/* For a worker that has ended. A backtrace takes a run of addr2line. */
enum detail { WITH_BACKTRACE, WITHOUT_BACKTRACE };
enum fault_kind describe_kind(const struct child *child);
struct fault *describe_fault(const struct child *child, enum detail detail);

struct fault *describe_build_error(struct subject subject);

/* For a worker that claims a result which cannot be true. */
struct fault *describe_false_report(struct subject subject);
