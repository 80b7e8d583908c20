/* trace.h - a trace in memory. It is valid by construction, so replay rechecks nothing. */
#pragma once
#include "trace/cue.h"
#include "trace/witness.h"
#include <glib.h>

enum { TRACE_MAX_REQUESTS = 100000000, TRACE_MAX_CUES = 100000000 };
enum { TRACE_MAX_THREADS = 20000 }; /* live at once */
#define TRACE_MAX_MS (UINT64_C(366) * 24 * 3600 * 1000)
#define TRACE_MAX_NUMBER INT64_MAX /* of an id, a size, or the bytes live at once */
#define TRACE_MAX_ALIGNMENT (UINT64_C(1) << 30)

/* A request as a file spells it. */
struct request {
    enum op_kind kind;
    uint64_t id, size;
    uint64_t alignment; /* OP_MEMALIGN only */
};

/* A cue as a file spells it. */
struct remark {
    enum cue_kind kind;
    uint64_t id;     /* of a thread or a block */
    uint64_t amount; /* milliseconds or bytes */
};

/* A format 1 recording of several threads has a comment with their number, and then this. */
#define TRACE_MERGED " threads, merged into one order"

struct trace {
    const char *name, *path; /* interned; `path` is NULL for a trace that has no file */
    const char *suite;       /* the bundled suite that it came from, or NULL */
    bool is_hidden;          /* from students */
    bool has_course_header;
    bool has_heap_limit;   /* it is meant for a course's heap, as any with that header is */
    uint64_t header_first; /* a weight in the later editions */

    struct op *ops; /* mapped from `fd`, which workers map too */
    int fd;
    uint32_t op_count, slot_count;
    uint32_t kinds; /* a bit for each enum op_kind that occurs */
    uint32_t peak_op;
    uint64_t peak_bytes, largest_bytes;
    double requested_bytes; /* by all requests together */
    uint64_t hash;          /* of the requests and cues, not of their spelling or ids */

    const struct cue *cues; /* in the same file; one more marks their end */
    uint32_t cue_count, thread_count;
    uint64_t duration_ms;
    uint64_t written_peak_bytes; /* the most that is live and written */
    uint32_t written_peak_op;
    uint32_t merged_threads; /* by a format 1 recording's comment; or 0 */
    struct witness witness;

    GArray *ids, *line_marks; /* private */
};

void trace_free(struct trace *trace);
typedef struct trace Trace;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* Format 2 has threads, times or written sizes. Format 1 is the same without them. */
static inline int trace_format(const struct trace *trace) { return trace->cue_count ? 2 : 1; }

/* -1 and NAN for a trace that does not say. */
int64_t trace_stated_threads(const struct trace *trace);
double trace_duration_secs(const struct trace *trace);

struct request trace_request(const struct trace *trace, uint32_t op);
uint32_t trace_line(const struct trace *trace, uint32_t op);

/* Its first requests, under the same name and on the same lines. */
struct trace *trace_prefix(const struct trace *trace, uint32_t count);

/* Every trace, read, generated or imported, is made by a builder. */
struct trace_builder;
struct trace_builder *trace_builder_new(void);

/* Fails on a request that cannot follow the earlier ones. `line` 0 means the next line. */
bool trace_builder_add(struct trace_builder *builder, struct request request, uint32_t line,
                       GError **error);

/* Call this before the first request if there may be remarks. */
void trace_builder_allow_remarks(struct trace_builder *builder);

/* Fails on a remark that cannot follow what has been added. */
bool trace_builder_remark(struct trace_builder *builder, struct remark remark, GError **error);

/* A hint that a request for this id is coming. */
void trace_builder_expect(const struct trace_builder *builder, uint64_t id);

/* Frees the builder. The trace may have no requests; the caller names it. */
struct trace *trace_builder_finish(struct trace_builder *builder);
