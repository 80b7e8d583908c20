#include "trace/read.h"
#include "trace/lines.h"
#include "util/error.h"
#include "util/files.h"
#include <inttypes.h>
#include <string.h>

enum { HEADER_NUMBERS = 4, HEADER_REQUESTS = 2, BATCH = 32 };

struct reader {
    const char *path;
    struct trace_builder *builder;
    uint64_t header[HEADER_NUMBERS];
    unsigned header_count;
    uint64_t request_count, previous_size, missing_sizes;
    bool has_size;
    bool is_format_2;
    uint32_t merged_threads;
    struct witness witness;

    /* Requests wait here while what the builder needs for them is fetched from memory. */
    struct request waiting[BATCH];
    uint32_t waiting_lines[BATCH], waiting_count;
    GError *refusal; /* the builder's, which names its own line */
};

static const char *skip_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static bool is_line_end(const char *at) { return !*at || *at == '#'; }
static bool is_word_end(const char *at) { return *at == ' ' || *at == '\t' || is_line_end(at); }

static const char *word_at(const char *at)
{
    return text_format("\"%.*s\"", (int)MIN(strcspn(at, " \t"), 40), at);
}

static bool read_number(const char **cursor, const char *what, uint64_t *number, GError **error)
{
    const char *at = *cursor;
    if (is_line_end(at))
        return fail(error, "the %s is missing; add it", what);
    uint64_t value = 0;
    for (; *at >= '0' && *at <= '9'; at++) {
        uint64_t digit = (uint64_t)(*at - '0');
        if (value >= TRACE_MAX_NUMBER / 10 && value > (TRACE_MAX_NUMBER - digit) / 10)
            return fail(error, "the %s is above 2^63 - 1, which is the limit", what);
        value = value * 10 + digit;
    }
    if (!is_word_end(at))
        return fail(error, "the %s is %s; write it in decimal digits alone", what,
                    word_at(*cursor));
    *number = value;
    *cursor = skip_blanks(at);
    return true;
}

static bool read_header(struct reader *reader, const char *at, GError **error)
{
    while (!is_line_end(at)) {
        if (reader->header_count == HEADER_NUMBERS)
            return fail(error, "a course header has four numbers and this is a fifth; remove it");
        if (!read_number(&at, "header's number", &reader->header[reader->header_count++], error))
            return false;
    }
    return true;
}

static bool read_kind(const char **cursor, enum op_kind *kind, GError **error)
{
    const char *at = *cursor;
    unsigned found = 0;
    while (OP_LETTERS[found] && OP_LETTERS[found] != (*at | 0x20))
        found++;
    if (!OP_LETTERS[found] || !is_word_end(at + 1))
        return fail(error, "%s is not a request; use a, r, f, c or m, or # for a comment",
                    word_at(at));
    at = skip_blanks(at + 1);
    *kind = found;
    if (*kind == OP_FREE && at[0] == '-' && at[1] == '1' && is_word_end(at + 2)) {
        *kind = OP_FREE_NULL;
        at = skip_blanks(at + 2);
    }
    *cursor = at;
    return true;
}

/* mdriver's scanf leaves the size as it was when a line has none, and stock traces rely on it. */
static bool read_size(struct reader *reader, const char **cursor, struct request *request,
                      GError **error)
{
    if (is_line_end(*cursor) && request->kind == OP_MALLOC && reader->header_count &&
        reader->has_size)
        reader->missing_sizes++;
    else if (!read_number(cursor, "size", &reader->previous_size, error))
        return false;
    reader->has_size = true;
    request->size = reader->previous_size;
    return true;
}

static bool add_waiting(struct reader *reader)
{
    for (uint32_t i = 0; i < reader->waiting_count && !reader->refusal; i++)
        if (!trace_builder_add(reader->builder, reader->waiting[i], reader->waiting_lines[i],
                               &reader->refusal))
            g_prefix_error(&reader->refusal, "%s:%u: ", reader->path, reader->waiting_lines[i]);
    reader->waiting_count = 0;
    return !reader->refusal;
}

static bool expect_end(const char *at, GError **error)
{
    return is_line_end(at) ||
           fail(error, "%s follows a complete request; remove it or put # before it", word_at(at));
}

static bool read_request(struct reader *reader, const char *at, uint32_t line, GError **error)
{
    struct request request = {0};
    if (!read_kind(&at, &request.kind, error))
        return false;
    if (request.kind != OP_FREE_NULL && !read_number(&at, "id", &request.id, error))
        return false;
    if (request.kind == OP_MEMALIGN && !read_number(&at, "alignment", &request.alignment, error))
        return false;
    if (request.kind != OP_FREE && request.kind != OP_FREE_NULL &&
        !read_size(reader, &at, &request, error))
        return false;
    if (!expect_end(at, error))
        return false;
    trace_builder_expect(reader->builder, request.id);
    reader->waiting[reader->waiting_count] = request;
    reader->waiting_lines[reader->waiting_count++] = line;
    return reader->waiting_count < BATCH || add_waiting(reader);
}

static bool read_remark(struct reader *reader, const char *at, GError **error)
{
    struct remark remark = {
        .kind = (enum cue_kind)(strchr(CUE_LETTERS, g_ascii_tolower(*at)) - CUE_LETTERS)};
    at = skip_blanks(at + 1);
    if (remark.kind != CUE_TIME && !read_number(&at, "id", &remark.id, error))
        return false;
    if ((remark.kind == CUE_TIME || remark.kind == CUE_WRITTEN) &&
        !read_number(&at, remark.kind == CUE_TIME ? "time" : "size", &remark.amount, error))
        return false;
    return expect_end(at, error) && add_waiting(reader) &&
           trace_builder_remark(reader->builder, remark, error);
}

/* A figure of another name is a later release's, and is passed over. */
static bool read_witness(struct witness *witness, const char *at, GError **error)
{
    static const char command[] = "command";
    size_t length = strcspn(at, " \t");
    const char *rest = skip_blanks(at + length);
    if (length == strlen(command) && g_ascii_strncasecmp(at, command, length) == 0) {
        g_free(witness->command);
        witness->command = *rest ? g_strdup(text_name(g_strchomp((char *)rest))) : NULL;
        return true;
    }
    uint64_t number = 0;
    if (!read_number(&rest, "figure", &number, error) || !expect_end(rest, error))
        return false;
    int64_t *figure = witness_figure(witness, at, length);
    if (figure)
        *figure = (int64_t)number;
    return true;
}

static bool is_of_format_2(const char *at)
{
    char letter = g_ascii_tolower(*at);
    return (letter == 't' || letter == 'e' || letter == '@' || letter == 'w' || letter == 'p') &&
           is_word_end(at + 1);
}

static bool read_format_2(struct reader *reader, const char *at, GError **error)
{
    if (!reader->is_format_2)
        return fail(error, "%s is not a request of format 1; begin the file with # bench-trace 2",
                    word_at(at));
    return g_ascii_tolower(*at) == 'p' ? read_witness(&reader->witness, skip_blanks(at + 1), error)
                                       : read_remark(reader, at, error);
}

/* Only those before the first request say anything. */
static bool read_comment(struct reader *reader, const char *at, uint32_t line, GError **error)
{
    static const char marker[] = "bench-trace";
    char *rest = NULL;
    at = skip_blanks(at + 1);
    uint64_t number = g_ascii_strtoull(at, &rest, 10);
    if (g_str_has_prefix(rest, TRACE_MERGED))
        reader->merged_threads = (uint32_t)MIN(number, UINT32_MAX);
    if (g_ascii_strncasecmp(at, marker, strlen(marker)) != 0 || !is_word_end(at + strlen(marker)))
        return true;
    uint64_t version = g_ascii_strtoull(at + strlen(marker), NULL, 10);
    if (version == 2 && !reader->is_format_2)
        trace_builder_allow_remarks(reader->builder);
    reader->is_format_2 |= version == 2;
    return version <= 2 || line > 1 ||
           fail(error, "this is trace format %" PRIu64 "; it needs a newer bench", version);
}

static bool read_line(char *line, uint32_t number, void *context, GError **error)
{
    struct reader *reader = context;
    const char *at = skip_blanks(line);
    if (is_line_end(at))
        return !*at || reader->request_count || read_comment(reader, at, number, error);
    if (is_of_format_2(at))
        return read_format_2(reader, at, error);
    if (!reader->request_count && g_ascii_isdigit(*at))
        return read_header(reader, at, error);
    if (reader->header_count % HEADER_NUMBERS)
        return fail(error, "the header ends after %u of its four numbers; complete or remove it",
                    reader->header_count);
    if (reader->request_count++ >= reader->header[HEADER_REQUESTS] && reader->header_count)
        return true; /* counted, and judged at the end */
    return read_request(reader, at, number, error);
}

static bool check_counts(const struct reader *reader, const char *path, GError **error)
{
    uint64_t promised = reader->header[HEADER_REQUESTS], found = reader->request_count;
    if (reader->header_count == HEADER_NUMBERS &&
        (found < promised || found > promised + 1 || (found && !promised)))
        return fail(error,
                    "%s: the header promises %s and the file %s %" PRIu64
                    "; correct the header's third number, or remove the header",
                    path, text_counted(promised, "request"),
                    found < promised ? "ends after" : "has", found);
    if (!found)
        return fail(error, "%s: there are no requests in it; add lines such as \"a 0 16\"", path);
    if (reader->header_count && found > promised)
        note("%s: the last request is past the header's count; it is ignored, as in mdriver", path);
    if (reader->missing_sizes)
        note("%s: %s request%s no size; the previous size is used, as in mdriver", path,
             text_count(reader->missing_sizes), reader->missing_sizes == 1 ? " has" : "s have");
    return true;
}

struct trace *trace_read(const char *path, GError **error)
{
    struct reader reader = {.path = path, .builder = trace_builder_new(), .witness = WITNESS_NONE};
    bool is_read = lines_read(path, read_line, &reader, error);
    if (!add_waiting(&reader)) { /* from an earlier line than any other error */
        g_clear_error(error);
        g_propagate_error(error, reader.refusal);
        is_read = false;
    }
    g_autoptr(Trace) trace = trace_builder_finish(reader.builder);
    trace->witness = reader.witness;
    trace->merged_threads = trace->cue_count ? 0 : reader.merged_threads;
    if (!is_read || !check_counts(&reader, path, error))
        return NULL;
    /* Compressing a trace does not make it another one. */
    const char *name = text_name(path_base(path));
    size_t length = strlen(name) - (g_str_has_suffix(name, ".zst") ? strlen(".zst") : 0);
    trace->name = text_intern(text_format("%.*s", (int)length, name));
    trace->path = text_intern(path);
    trace->has_course_header = trace->has_heap_limit = reader.header_count > 0;
    trace->header_first = reader.header[0];
    return g_steal_pointer(&trace);
}
