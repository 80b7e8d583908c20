#include "plugin/manifest.h"
#include "plugin/cache.h"
#include "util/files.h"
#include "util/list.h"
#include <string.h>
#include <sys/stat.h>

enum { MAX_READ_BYTES = 8 << 20, STAMP_SLACK_NS = 20000000 };

/* A manifest's lines are the key, the digest of the files, and then their paths. */
enum { LINE_KEY, LINE_DIGEST, LINE_FILES };

struct digest {
    GChecksum *sum;
    uint64_t latest_change_ns;
    bool is_partial;
};

static void add_text(struct digest *digest, const char *text)
{
    g_checksum_update(digest->sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool is_systems(const char *path)
{
    return g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/lib/") ||
           g_str_has_prefix(path, "/usr/local/include");
}

/* A new header would come before one further along the include path. */
static void add_listing(struct digest *digest, const char *folder)
{
    g_autoptr(GPtrArray) names = folder_list(folder, NULL);
    for (guint i = 0; names && i < names->len; i++)
        add_text(digest, names->pdata[i]);
}

/* Users' files change faster than some clocks tick, so their contents count. */
static void add_file(struct digest *digest, const char *path, GPtrArray *listed)
{
    struct stat status = {0};
    stat(path, &status);
    uint64_t changed_ns =
        (uint64_t)status.st_ctim.tv_sec * 1000000000 + (uint64_t)status.st_ctim.tv_nsec;
    if (is_systems(path)) {
        add_text(digest, text_format("%lu %ld %lu", status.st_ino, status.st_size, changed_ns));
        return;
    }
    if (!status.st_mode || S_ISDIR(status.st_mode)) {
        add_text(digest, "a folder");
        add_listing(digest, path);
        return;
    }
    g_autoptr(GString) text =
        S_ISREG(status.st_mode) && status.st_size < MAX_READ_BYTES ? file_read(path) : NULL;
    /* The preprocessor does not mark a file that it embeds, or only looks for. */
    digest->is_partial |=
        !text || g_regex_match_simple("#\\s*embed|__has_include", text->str, G_REGEX_RAW, 0);
    digest->latest_change_ns = MAX(digest->latest_change_ns, changed_ns);
    if (text)
        g_checksum_update(digest->sum, (const guchar *)text->str, (gssize)text->len + 1);
    if (!list_has(listed, path_folder(path))) {
        list_add(listed, path_folder(path));
        add_listing(digest, path_folder(path));
    }
}

/* NULL if the files do not tell the whole story, or one has changed after `since_ns`. */
static const char *digest_files(char *const *paths, guint count, uint64_t since_ns)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_MD5);
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    struct digest digest = {.sum = sum};
    add_file(&digest, "/usr/local/include", listed);
    for (guint i = 0; i < count; i++)
        add_file(&digest, paths[i], listed);
    return digest.is_partial || digest.latest_change_ns + STAMP_SLACK_NS > since_ns
               ? NULL
               : text_copy(g_checksum_get_string(sum));
}

static const char *path_for(const char *build)
{
    const char *folder = cache_folder("manifests", NULL);
    return folder ? path_join(folder,
                              text_take(g_compute_checksum_for_string(G_CHECKSUM_MD5, build, -1)))
                  : "";
}

const char *manifest_recall(const char *build)
{
    g_autoptr(GString) text = file_read(path_for(build));
    g_auto(GStrv) lines = g_strsplit(text ? text->str : "", "\n", -1);
    guint count = g_strv_length(lines);
    if (count <= LINE_FILES)
        return NULL;
    const char *digest = digest_files(lines + LINE_FILES, count - LINE_FILES, UINT64_MAX);
    return g_strcmp0(digest, lines[LINE_DIGEST]) == 0 ? text_copy(lines[LINE_KEY]) : NULL;
}

void manifest_note(const char *build, const GPtrArray *files, uint64_t since_ns, const char *key)
{
    const char *digest = digest_files((char *const *)files->pdata, files->len, since_ns);
    if (!digest)
        return;
    g_autoptr(GString) text = g_string_new(text_format("%s\n%s", key, digest));
    list_each (const char, path, files)
        g_string_append_printf(text, "\n%s", path);
    cache_keep(path_for(build), text->str, text->len, NULL);
}
