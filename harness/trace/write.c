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

static bool write_compressed(const char *path, const GString *text, GError **error)
{
    size_t room = ZSTD_compressBound(text->len);
    g_autofree char *packed = g_malloc(room);
    size_t length = ZSTD_compress(packed, room, text->str, text->len, ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(length))
        return fail(error, "cannot compress %s: %s", path, ZSTD_getErrorName(length));
    return file_write(path, packed, length, error);
}

bool trace_write(const struct trace *trace, enum trace_style style, const char *comment,
                 const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (style == TRACE_COURSE)
        append_course_header(text, trace);
    else
        append_native_header(text, comment);
    for (uint32_t op = 0; op < trace->op_count; op++)
        trace_append_request(text, trace_request(trace, op));
    if (!path) {
        fwrite(text->str, 1, text->len, stdout);
        return true;
    }
    return g_str_has_suffix(path, ".zst") ? write_compressed(path, text, error)
                                          : file_write(path, text->str, text->len, error);
}
