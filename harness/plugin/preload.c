#include "plugin/preload.h"
#include "plugin/cache.h"
#include "util/error.h"
#include "util/files.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *preload_name(const char *path, GError **error)
{
    if (!strpbrk(path, " :"))
        return text_intern(path);
    const char *links = cache_folder("links", error);
    if (!links)
        return NULL;
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, path, -1);
    const char *link = text_intern(path_join(links, hash));
    if (!strpbrk(links, " :") && (symlink(path, link) == 0 || errno == EEXIST))
        return link;
    error_set(error, "%s cannot be preloaded; move it to a path with no space or colon", path);
    return NULL;
}
