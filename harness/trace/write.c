#include "trace/write.h"
#include "util/error.h"
#include "util/files.h"
#include "util/shortage.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <zstd.h>

enum { LINE_BYTES = 80 }; /* the longest request, and the 8 bytes that spelling may overrun */

const struct output_kind trace_file = {"a trace", "# bench-trace \\d+\n|1\n\\d+\n\\d+\n1\n"};

/* A number below 10^8 as a digit in each byte, the first in the lowest. Each step halves every
 * field by one multiplication: printf, or a loop, would take most of a recording's time. */
static uint64_t eight_digits(uint64_t number)
{
    uint64_t fours = number / 10000 | number % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & UINT64_C(0x7f0000007f);
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (twos - 10 * tens) << 8;
}

static inline char *spell_number(char *at, uint64_t number)
{
    if (G_UNLIKELY(number >= 100000000))
        return at + sprintf(at, " %" PRIu64, number);
    uint64_t digits = eight_digits(number);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    uint64_t text = GUINT64_TO_LE((digits + UINT64_C(0x3030303030303030)) >> 8 * zeros);
    *at = ' ';
    memcpy(at + 1, &text, sizeof text);
    return at + 9 - zeros;
}

static inline char *begin_line(GString *text)
{
    size_t length = text->len;
    if (text->allocated_len - length < LINE_BYTES)
        g_string_set_size(text, length + LINE_BYTES);
    return text->str + length;
}

static inline void end_line(GString *text, char *at)
{
    text->len = (size_t)(stpcpy(at, "\n") - text->str);
}

static inline void append_request(GString *text, const struct request *request)
{
    char *at = begin_line(text);
    if (request->kind == OP_FREE_NULL) {
        at = stpcpy(at, "f -1");
    } else {
        *at = OP_LETTERS[request->kind];
        at = spell_number(at + 1, request->id);
        if (request->kind == OP_MEMALIGN)
            at = spell_number(at, request->alignment);
        if (request->kind != OP_FREE)
            at = spell_number(at, request->size);
    }
    end_line(text, at);
}

void trace_append_request(GString *text, struct request request) { append_request(text, &request); }

static void append_course_header(GString *text, const struct trace *trace)
{
    uint64_t id_count = 0;
    for (uint32_t op = 0; op < trace->op_count; op++)
        if (trace->ops[op].kind != OP_FREE_NULL)
            id_count = MAX(id_count, trace_request(trace, op).id + 1);
    /* The first number, a suggested heap size, is unused; 1 is also a weight to later editions. */
    g_string_append_printf(text, "1\n%" PRIu64 "\n%u\n1\n", id_count, trace->op_count);
}

static void append_native_header(GString *text, bool has_remarks, const char *comment,
                                 const struct witness *witness)
{
    g_autoptr(GString) facts = g_string_new(NULL);
    witness_append(facts, witness);
    g_string_append_printf(text, "# bench-trace %d\n", has_remarks || facts->len ? 2 : 1);
    g_auto(GStrv) lines = g_strsplit(comment ? comment : "", "\n", -1);
    for (char **line = lines; *line; line++)
        g_string_append_printf(text, "# %s\n", text_name(text_format("%.4000s", *line)));
    g_string_append(text, facts->str);
}

struct trace_writer {
    GString *text;   /* what is not packed yet */
    GString *packed; /* zstd frames; NULL for a plain file */
    ZSTD_CCtx *zstd;
    uint64_t packed_text_bytes;
    bool has_remarks;
};

enum { PACK_BYTES = 1 << 20 };

/* Moves `text` through the writer's compressor to the end of `packed`. */
static void pack(struct trace_writer *writer, GString *text, GString *packed, ZSTD_EndDirective end)
{
    if (!writer->zstd) {
        require((writer->zstd = ZSTD_createCCtx()), "cannot compress a trace");
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, 1);
        /* A long trace is compressed on a second thread, if this libzstd has threads. */
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_nbWorkers, end == ZSTD_e_continue);
        ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_jobSize, PACK_BYTES);
    }
    ZSTD_inBuffer input = {text->str, text->len, 0};
    for (size_t left = 1; input.pos < input.size || (left && end == ZSTD_e_end);) {
        char chunk[1 << 16];
        ZSTD_outBuffer output = {chunk, sizeof chunk, 0};
        left = ZSTD_compressStream2(writer->zstd, &output, &input, end);
        if (ZSTD_isError(left))
            fatal("cannot compress a trace", shortage_explain(ENOMEM, NULL));
        g_string_append_len(packed, chunk, (gssize)output.pos);
    }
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
    ZSTD_freeCCtx(writer->zstd);
    g_free(writer);
}

uint64_t trace_writer_add(struct trace_writer *writer, const struct request *request)
{
    append_request(writer->text, request);
    if (writer->packed && writer->text->len >= PACK_BYTES) {
        writer->packed_text_bytes += writer->text->len;
        pack(writer, writer->text, writer->packed, ZSTD_e_continue);
    }
    return writer->packed_text_bytes + writer->text->len;
}

void trace_writer_remark(struct trace_writer *writer, struct remark remark)
{
    char *at = begin_line(writer->text);
    *at++ = CUE_LETTERS[remark.kind];
    if (remark.kind != CUE_TIME)
        at = spell_number(at, remark.id);
    if (remark.kind == CUE_TIME || remark.kind == CUE_WRITTEN)
        at = spell_number(at, remark.amount);
    end_line(writer->text, at);
    writer->has_remarks = true;
}

static bool save(struct trace_writer *writer, GString *header, const char *path, GError **error)
{
    GString *whole = writer->packed ? writer->packed : writer->text;
    g_autoptr(GString) packed_header = g_string_new(NULL);
    if (writer->packed) {
        pack(writer, writer->text, whole, ZSTD_e_end);
        pack(writer, header, packed_header, ZSTD_e_end);
        header = packed_header;
        g_clear_pointer(&writer->zstd, ZSTD_freeCCtx);
    }
    g_string_prepend_len(whole, header->str, (gssize)header->len);
    if (path)
        return output_write(path, &trace_file, whole, error);
    fwrite(whole->str, 1, whole->len, stdout);
    return true;
}

bool trace_writer_save(struct trace_writer *writer, const char *comment,
                       const struct witness *witness, const char *path, GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    append_native_header(header, writer->has_remarks, comment, witness);
    return save(writer, header, path, error);
}

static void add_all(struct trace_writer *writer, const struct trace *trace)
{
    g_autofree uint64_t *id_in_slot = g_new(uint64_t, trace->cue_count ? trace->slot_count : 0);
    const struct cue *cue = trace->cues;
    for (uint32_t op = 0; op <= trace->op_count; op++) {
        for (; cue->op == op; cue++) {
            uint64_t id = cue->kind == CUE_WRITTEN ? id_in_slot[cue->place] : cue->value;
            trace_writer_remark(writer, (struct remark){cue->kind, id, cue->value});
        }
        if (op == trace->op_count)
            break;
        struct request request = trace_request(trace, op);
        trace_writer_add(writer, &request);
        if (id_in_slot)
            id_in_slot[trace->ops[op].slot] = request.id;
    }
}

bool trace_write(const struct trace *trace, enum trace_style style, const char *comment,
                 const char *path, GError **error)
{
    g_autoptr(GString) header = g_string_new(NULL);
    if (style == TRACE_COURSE)
        append_course_header(header, trace);
    else
        append_native_header(header, trace->cue_count, comment, &trace->witness);
    if (trace->merged_threads)
        g_string_append_printf(header, "# %u" TRACE_MERGED "\n", trace->merged_threads);
    struct trace_writer *writer = trace_writer_new(path);
    add_all(writer, trace);
    bool is_saved = save(writer, header, path, error);
    trace_writer_free(writer);
    return is_saved;
}
