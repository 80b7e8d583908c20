/* write.h - spells a trace out as a file. */
#pragma once
#include "trace/trace.h"
#include "util/output.h"

enum trace_style {
    TRACE_NATIVE, /* "# bench-trace 1" or 2, then the requests */
    TRACE_COURSE, /* the 2002 edition's header, for format 1; the ids should count up from 0 */
};

extern const struct output_kind trace_file;

/* Appends one request and a newline. */
void trace_append_request(GString *text, struct request request);

/* Writes atomically, with zstd if `path` ends in .zst; to stdout if it is NULL. A native trace
 * carries `comment`, which may be NULL or have several lines. */
bool trace_write(const struct trace *trace, enum trace_style style, const char *comment,
                 const char *path, GError **error);

/* The same for requests that arrive one by one and are known to be valid: it spells and compresses
 * them as they come. Of `path`, only the ending matters until the trace is saved. */
struct trace_writer;
struct trace_writer *trace_writer_new(const char *path);
void trace_writer_free(struct trace_writer *writer);

/* Returns the bytes of text so far. */
uint64_t trace_writer_add(struct trace_writer *writer, const struct request *request);

void trace_writer_remark(struct trace_writer *writer, struct remark remark);

/* Writes a native trace. Call it once at most. */
bool trace_writer_save(struct trace_writer *writer, const char *comment,
                       const struct witness *witness, const char *path, GError **error);
