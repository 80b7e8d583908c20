#include "trace/lines.h"
#include "util/error.h"
#include "util/files.h"
#include "util/output.h"
#include "util/shortage.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { CHUNK = 1 << 17, MEASURE_AFTER = 32 << 20 };

struct source {
    int fd;
    ZSTD_DStream *zstd; /* NULL for plain text */
    ZSTD_inBuffer input;
    bool is_mid_frame;
    uint64_t total;
    char raw[CHUNK];
};

static void source_close(struct source *source)
{
    close(source->fd);
    ZSTD_freeDStream(source->zstd);
    g_free(source);
}
typedef struct source Source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_close)

static bool too_long(GError **error)
{
    return fail(error, "it holds more than 2 GiB of text, which is the limit; use a shorter trace");
}

/* Reads a whole chunk even from a pipe, so that the first one has room for a magic number. */
static bool refill(struct source *source, GError **error)
{
    source->input = (ZSTD_inBuffer){.src = source->raw};
    for (ssize_t got = 1; got > 0 && source->input.size < CHUNK; source->input.size += (size_t)got)
        if ((got = read(source->fd, source->raw + source->input.size, CHUNK - source->input.size)) <
            0)
            return fail(error, "%s; name a trace file", g_strerror(errno));
    return true;
}

static bool source_open(struct source **out, const char *path, GError **error)
{
    struct source *source = *out = g_new0(struct source, 1);
    struct stat status;
    source->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0 || fstat(source->fd, &status) != 0)
        return fail(error, "%s", shortage_explain(errno, "check the path"));
    output_spare(path);
    if ((uint64_t)status.st_size > LINES_MAX_BYTES)
        return too_long(error);
    if (!refill(source, error))
        return false;
    uint32_t magic = 0;
    memcpy(&magic, source->raw, sizeof magic);
    magic = GUINT32_FROM_LE(magic);
    if (magic == ZSTD_MAGICNUMBER ||
        (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
        require((source->zstd = ZSTD_createDStream()), "cannot unpack a trace");
    return true;
}

static bool cannot_unpack(size_t status, GError **error)
{
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        return fail(error, "%s", shortage_explain(ENOMEM, NULL));
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge)
        return fail(error, "its zstd window is above 128 MiB, which is the limit; compress it "
                           "again without --long");
    return fail(error, "its zstd data is damaged (%s); copy or compress it again",
                ZSTD_isError(status) ? ZSTD_getErrorName(status) : "cut short");
}

/* Gives up to CHUNK bytes of text, and none only at the end. */
static bool source_read(struct source *source, char *text, size_t *length, GError **error)
{
    ZSTD_inBuffer *input = &source->input;
    ZSTD_outBuffer output = {.dst = text, .size = CHUNK};
    do {
        if (input->pos == input->size && !refill(source, error))
            return false;
        if (!source->zstd) {
            memcpy(text, source->raw, output.pos = input->pos = input->size);
        } else if (input->size || source->is_mid_frame) {
            size_t status = ZSTD_decompressStream(source->zstd, &output, input);
            if (ZSTD_isError(status) || (status && !input->size && !output.pos))
                return cannot_unpack(status, error);
            source->is_mid_frame = status != 0;
        }
    } while (!output.pos && input->size);
    *length = output.pos;
    return (source->total += output.pos) <= LINES_MAX_BYTES || too_long(error);
}

/* Decompressing is far quicker than parsing, so a small file that expands past the limit is
 * refused by running ahead. */
static bool check_expanded_size(const char *path, GError **error)
{
    g_autoptr(Source) source = NULL;
    g_autofree char *text = g_malloc(CHUNK);
    bool fits = source_open(&source, path, error);
    for (size_t length = 1; fits && length;)
        fits = source_read(source, text, &length, error);
    return fits;
}

struct splitter {
    line_handler *handle;
    void *context;
    uint32_t number;
    bool after_return; /* the last line ended in CR, so an LF now is part of that ending */
};

static bool line_too_long(GError **error)
{
    return fail(error,
                "the line is longer than 65,536 bytes, which is the limit; is this a trace?");
}

/* Handles each complete line of text[0, *length) and moves the rest to the front. */
static bool split(struct splitter *splitter, char *text, size_t *length, GError **error)
{
    char *line = text, *stop = text + *length;
    *stop = '\0';
    for (char *end; line < stop; line = end + 1) {
        end = line;
        if (splitter->after_return && *line == '\n') {
            splitter->after_return = false;
            continue;
        }
        while ((unsigned char)*end > '\r' || (*end && *end != '\n' && *end != '\r'))
            end++;
        if (end - line > LINES_MAX_LENGTH)
            return line_too_long(error);
        if (end == stop)
            break;
        if (!*end)
            return fail(error, "this is not plain text; save it as ASCII or UTF-8");
        splitter->after_return = *end == '\r';
        *end = '\0';
        if (*line == '\xef' && g_str_has_prefix(line, "\xef\xbb\xbf"))
            line += 3;
        if (!splitter->handle(line, splitter->number, splitter->context, error))
            return false;
        splitter->number++;
    }
    *length = (size_t)(stop - line);
    memmove(text, line, *length);
    return true;
}

bool lines_read(const char *path, line_handler *handle, void *context, GError **error)
{
    g_autoptr(Source) source = NULL;
    g_autofree char *text = g_malloc(LINES_MAX_LENGTH + CHUNK + 2);
    struct splitter splitter = {.handle = handle, .context = context, .number = 1};
    bool readable = source_open(&source, path, error), is_measured = false;
    for (size_t held = 0, got = 1; readable && got;) {
        readable = source_read(source, text + held, &got, error);
        if (readable && source->zstd && source->total > MEASURE_AFTER && !is_measured) {
            readable = !path_is_file(path) || check_expanded_size(path, error);
            is_measured = true;
        }
        if (!readable)
            break;
        held += got;
        if (!got && held)
            text[held++] = '\n';
        if (!split(&splitter, text, &held, error)) {
            g_prefix_error(error, "%s:%u: ", path, splitter.number);
            return false;
        }
    }
    if (!readable)
        g_prefix_error(error, "%s: ", path);
    return readable;
}
