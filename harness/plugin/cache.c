#include "plugin/cache.h"
#include "util/error.h"
#include "util/files.h"
#include "util/shortage.h"
#include <errno.h>
#include <string.h>

enum { SUM_BYTES = 32 };

bool cache_cannot_write(const char *path, GError **error)
{
    return fail(error,
                "cannot write to the cache, at %s: %s, or set XDG_CACHE_HOME to another folder",
                path, shortage_explain(errno, "make it writable"));
}

const char *cache_folder(const char *name, GError **error)
{
    const char *folder = path_join(g_get_user_cache_dir(), "malloc-bench", name);
    if (g_mkdir_with_parents(folder, 0700) == 0)
        return path_absolute(folder);
    cache_cannot_write(folder, error);
    return NULL;
}

bool cache_keep(const char *path, const char *bytes, size_t length, GError **error)
{
    g_autoptr(GString) kept = file_read(path);
    return (kept && kept->len == length && memcmp(kept->str, bytes, length) == 0) ||
           file_replace(path, bytes, length, error);
}

static char *sum_of(const GString *bytes, size_t length)
{
    return g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)bytes->str, length);
}

bool cache_store_object(const char *fresh, const char *path, GError **error)
{
    g_autoptr(GString) bytes = file_read(fresh);
    if (!bytes)
        return cache_cannot_write(fresh, error);
    g_autofree char *sum = sum_of(bytes, bytes->len);
    g_string_append(bytes, sum);
    return cache_keep(path, bytes->str, bytes->len, error);
}

bool cache_has_object(const char *path)
{
    g_autoptr(GString) bytes = file_read(path);
    if (!bytes || bytes->len <= SUM_BYTES)
        return false;
    g_autofree char *sum = sum_of(bytes, bytes->len - SUM_BYTES);
    return strcmp(sum, bytes->str + bytes->len - SUM_BYTES) == 0;
}
