/* read.h - reads a trace file: a course's, with its four-number header, or our own. */
#pragma once
#include "trace/trace.h"

/* Returns NULL and sets `error` to "PATH:LINE: reason" at the first bad line. What it tolerates
 * under a course header it mentions on stderr. */
struct trace *trace_read(const char *path, GError **error);
