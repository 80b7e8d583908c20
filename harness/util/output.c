#include "util/output.h"
#include "util/error.h"
#include "util/files.h"
#include "util/shortage.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

enum { OPENING_BYTES = 1024 };

struct identity {
    dev_t device;
    ino_t inode;
};

G_LOCK_DEFINE_STATIC(inputs);
static GHashTable *inputs; /* of GBytes that hold a struct identity */

static GBytes *identify(const struct stat *status)
{
    return g_bytes_new(&(struct identity){status->st_dev, status->st_ino}, sizeof(struct identity));
}

void output_spare(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    G_LOCK(inputs);
    if (!inputs)
        inputs =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_hash_table_add(inputs, identify(&status));
    G_UNLOCK(inputs);
}

static bool is_input(const struct stat *status)
{
    g_autoptr(GBytes) identity = identify(status);
    G_LOCK(inputs);
    bool is_found = inputs && g_hash_table_contains(inputs, identity);
    G_UNLOCK(inputs);
    return is_found;
}

/* Returns the number of bytes. We compress a header apart, so it unpacks from the first few KiB. */
static size_t read_opening(const char *path, char opening[OPENING_BYTES])
{
    char raw[1 << 16];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        shortage_exit_on(errno, path);
        return 0;
    }
    ssize_t got = read(fd, raw, sizeof raw);
    close(fd);
    ZSTD_inBuffer input = {raw, (size_t)MAX(got, 0), 0};
    ZSTD_outBuffer output = {opening, OPENING_BYTES, 0};
    ZSTD_DStream *zstd = ZSTD_createDStream();
    if (!zstd || ZSTD_isError(ZSTD_decompressStream(zstd, &output, &input)) || !output.pos)
        memcpy(opening, raw, output.pos = MIN(input.size, OPENING_BYTES));
    ZSTD_freeDStream(zstd);
    return output.pos;
}

bool output_is_ours(const char *path, const struct output_kind *kind)
{
    if (!path_is_file(path))
        return false;
    char opening[OPENING_BYTES];
    size_t length = read_opening(path, opening);
    g_autoptr(GRegex) regex =
        g_regex_new(kind->opening, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_ANCHORED, 0, NULL);
    return g_regex_match_full(regex, opening, (gssize)length, 0, 0, NULL, NULL);
}

bool output_check(const char *path, const struct output_kind *kind, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode))
        return fail(error, "%s is a folder; name a file, or move it away", path);
    if (!S_ISREG(status.st_mode))
        return true;
    if (is_input(&status))
        return fail(error, "writing %s would overwrite an input; choose another output", path);
    return status.st_size == 0 || output_is_ours(path, kind) ||
           fail(error,
                "%s is not %s that bench wrote, so it is not overwritten; move it away, or choose "
                "another output",
                path, kind->noun);
}

static bool is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !path_is_file(path);
}

bool output_prepare(const char *path, const struct output_kind *kind, GError **error)
{
    return output_check(path, kind, error) &&
           (is_stream(path) || folder_is_writable(path_folder(path_absolute(path))) ||
            file_cannot_write(path, error));
}

bool output_write(const char *path, const struct output_kind *kind, const GString *bytes,
                  GError **error)
{
    if (!output_check(path, kind, error))
        return false;
    if (!is_stream(path))
        return file_replace(path, bytes->str, bytes->len, error);
    FILE *stream = fopen(path, "we");
    bool written = stream && fwrite(bytes->str, 1, bytes->len, stream) == bytes->len;
    return (stream && fclose(stream) == 0 && written) || file_cannot_write(path, error);
}

void output_remove(const char *path, const struct output_kind *kind)
{
    if (path_is_file(path) && output_check(path, kind, NULL))
        unlink(path);
}

void output_spare_arguments(char *const *argv)
{
    output_spare("/dev/stdin");
    for (; *argv; argv++) {
        output_spare(*argv);
        if (strchr(*argv, '='))
            output_spare(strchr(*argv, '=') + 1);
    }
}
