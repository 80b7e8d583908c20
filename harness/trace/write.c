#include "trace/write.h"
#include "util/error.h"
#include "util/files.h"
#include <inttypes.h>
#include <stdio.h>
#include <zstd.h>

/* printf would take most of the time that writing a trace does. */
static char *prepend_number(char *at, uint64_t number)
{
    do
        *--at = (char)('0' + number % 10);
    while (number /= 10);
    *--at = ' ';
    return at;
}

void trace_append_request(GString *text, struct request request)
{
    if (request.kind == OP_FREE_NULL) {
        g_string_append(text, "f -1\n");
        return;
    }
    char line[80], *end = line + sizeof line, *at = end;
    *--at = '\n';
    if (request.kind != OP_FREE)
        at = prepend_number(at, request.size);
    if (request.kind == OP_MEMALIGN)
        at = prepend_number(at, request.alignment);
    at = prepend_number(at, request.id);
    *--at = OP_LETTERS[request.kind];
    g_string_append_len(text, at, end - at);
}

static void append_course_header(GString *text, const struct trace *trace)
{
    uint64_t id_count = 0;
    for (uint32_t op = 0; op < trace->op_count; op++)
        if (trace->ops[op].kind != OP_FREE_NULL)
            id_count = MAX(id_count, trace_request(trace, op).id + 1);
    /* The first number, a suggested heap size, is unused; 1 is also a weight to later editions. */
    g_string_append_printf(text, "1\n%" PRIu64 "\n%u\n1\n", id_count, trace->op_count);
}

static void append_native_header(GString *text, const char *comment)
{
    g_string_append(text, "# bench-trace 1\n");
    g_auto(GStrv) lines = g_strsplit(comment ? comment : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "# %s\n", text_name(text_format("%.4000s", *line)));
}

struct trace_writer {
    GString *text;   /* what is not packed yet */
    GString *packed; /* zstd frames; NULL for a plain file */
    uint64_t packed_text_bytes;
};

enum { FRAME_BYTES = 1 << 20 };

/* Moves `text` into a frame at `position` of `packed`; -1 is its end. */
static void pack(GString *text, GString *packed, gssize position)
{
    size_t room = ZSTD_compressBound(text->len);
    g_autofree char *frame = g_malloc(room);
    size_t length = ZSTD_compress(frame, room, text->str, text->len, 1);
    if (ZSTD_isError(length))
        fatal("cannot compress a trace", ZSTD_getErrorName(length));
    g_string_insert_len(packed, position, frame, (gssize)length);
    g_string_truncate(text, 0);
}

struct trace_writer *trace_writer_new(const char *path)
{
    struct trace_writer *writer = g_new0(struct trace_writer, 1);
    writer->text = g_string_new(NULL);
    writer->packed = path && g_str_has_suffix(path, ".zst") ? g_string_new(NULL) : NULL;
    return writer;
}

void trace_writer_free(struct trace_writer *writer)
{
    g_string_free(writer->text, TRUE);
    if (writer->packed)
        g_string_free(writer->packed, TRUE);
    g_free(writer);
}

uint64_t trace_writer_add(struct trace_writer *writer, const struct request *request)
{
    trace_append_request(writer->text, *request);
    if (writer->packed && writer->text->len >= FRAME_BYTES) {
        writer->packed_text_bytes += writer->text->len;
        pack(writer->text, writer->packed, -1);
    }
    return writer->packed_text_bytes + writer->text->len;
}

static bool save(struct trace_writer *writer, GString *header, const char *path, GError **error)
{
    GString *whole = writer->packed ? writer->packed : writer->text;
    if (writer->packed) {
        pack(writer->text, whole, -1);
        pack(header, whole, 0);
    } else {
        g_string_prepend(whole, header->str);
    }
    if (path)
        return file_write(path, whole->str, whole->len, error);
    fwrite(whole->str, 1, whole->len, stdout);
    return true;
}

bool trace_writer_save(struct trace_writer *writer, const char *comment, const char *path,
                       GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    append_native_header(header, comment);
    return save(writer, header, path, error);
}

bool trace_write(const struct trace *trace, enum trace_style style, const char *comment,
                 const char *path, GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    if (style == TRACE_COURSE)
        append_course_header(header, trace);
    else
        append_native_header(header, comment);
    struct trace_writer *writer = trace_writer_new(path);
    for (uint32_t op = 0; op < trace->op_count; op++) {
        struct request request = trace_request(trace, op);
        trace_writer_add(writer, &request);
    }
    bool is_saved = save(writer, header, path, error);
    trace_writer_free(writer);
    return is_saved;
}
