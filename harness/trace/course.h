/* course.h - rewrites a trace so that every edition of mdriver can replay it. */
#pragma once
#include "trace/trace.h"

/* The result has only malloc, realloc of a live block and free, and no size of 0. Appends a line to
 * `losses` for each kind of change. Fails on what mdriver's `int` cannot hold. */
struct trace *trace_for_course(const struct trace *trace, GString *losses, GError **error);
