#include "util/files.h"
#include "util/error.h"
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *path_folder(const char *path) { return text_take(g_path_get_dirname(path)); }
const char *path_base(const char *path) { return text_take(g_path_get_basename(path)); }
bool path_is_file(const char *path) { return g_file_test(path, G_FILE_TEST_IS_REGULAR); }
bool path_is_folder(const char *path) { return g_file_test(path, G_FILE_TEST_IS_DIR); }

const char *path_absolute(const char *path)
{
    char *resolved = realpath(path, NULL);
    if (resolved)
        return text_take(resolved);
    const char *folder = path_folder(path);
    if (strcmp(folder, path) == 0)
        return folder;
    return text_take(g_canonicalize_filename(path_base(path), path_absolute(folder)));
}

const char *path_relative(const char *path, const char *folder)
{
    g_auto(GStrv) to = g_strsplit(path_absolute(path) + 1, "/", -1);
    g_auto(GStrv) from = g_strsplit(path_absolute(folder) + 1, "/", -1);
    size_t shared = 0;
    while (to[shared] && from[shared] && strcmp(to[shared], from[shared]) == 0)
        shared++;
    const char *relative = "";
    for (size_t i = shared; from[i]; i++)
        relative = path_join(relative, "..");
    for (size_t i = shared; to[i]; i++)
        relative = path_join(relative, to[i]);
    return *relative ? relative : ".";
}

static const char *prefix(void)
{
    return path_folder(path_folder(path_absolute("/proc/self/exe")));
}

const char *path_in_lib(const char *name) { return path_join(prefix(), BENCH_LIB, name); }
const char *path_in_share(const char *name) { return path_join(prefix(), BENCH_SHARE, name); }
const char *path_of_headers(void) { return path_absolute(path_join(prefix(), BENCH_INCLUDE)); }

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

GPtrArray *folder_list(const char *folder, GError **error)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    if (!dir) {
        error_set(error, "cannot read the folder %s: %s; check the path", folder,
                  g_strerror(errno));
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(dir));)
        if (*name != '.')
            g_ptr_array_add(names, (void *)g_intern_string(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *folder) { nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

static bool is_stream(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !path_is_file(path) && !path_is_folder(path);
}

static bool cannot_write(const char *path, GError **error)
{
    return fail(error, "cannot write to %s: %s; choose another place", path, g_strerror(errno));
}

/* access() says yes to root even in /proc, so really make a file. */
static bool can_create_in(const char *folder)
{
    g_autofree char *probe = g_build_filename(folder, ".bench-XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    return fd >= 0 && close(fd) == 0 && unlink(probe) == 0;
}

bool folder_prepare_output(const char *folder, GError **error)
{
    return (g_mkdir_with_parents(folder, 0777) == 0 && can_create_in(folder)) ||
           cannot_write(folder, error);
}

bool file_prepare_output(const char *path, GError **error)
{
    if (path_is_folder(path))
        return fail(error, "%s is a folder; name a file", path);
    return is_stream(path) || can_create_in(path_folder(path_absolute(path))) ||
           cannot_write(path, error);
}

bool file_write(const char *path, const char *bytes, size_t length, GError **error)
{
    if (!is_stream(path))
        return g_file_set_contents(path_absolute(path), bytes, (gssize)length, error);
    FILE *stream = fopen(path, "we");
    bool written = stream && fwrite(bytes, 1, length, stream) == length;
    return (stream && fclose(stream) == 0 && written) || cannot_write(path, error);
}
