/* write.h - spells a trace out as a file. */
#pragma once
#include "trace/trace.h"

enum trace_style {
    TRACE_NATIVE, /* "# bench-trace 1", then the requests */
    TRACE_COURSE, /* the 2002 edition's header; the ids should count up from 0 */
};

/* Appends one request and a newline. */
void trace_append_request(GString *text, struct request request);

/* Writes atomically, with zstd if `path` ends in .zst; to stdout if it is NULL. A native trace
 * carries `comment`, which may be NULL or have several lines. */
bool trace_write(const struct trace *trace, enum trace_style style, const char *comment,
                 const char *path, GError **error);
