#include "util/files.h"
#include "util/error.h"
#include "util/shortage.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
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

bool path_is_same(const char *one, const char *other)
{
    return strcmp(path_absolute(one), path_absolute(other)) == 0;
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

static void *find_prefix(void *unused)
{
    (void)unused;
    return (void *)text_intern(path_folder(path_folder(path_absolute("/proc/self/exe"))));
}

static const char *prefix(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, find_prefix, NULL);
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
        int number = errno;
        shortage_exit_on(number, folder);
        error_set(error, "cannot read the folder %s: %s; check the path", folder,
                  g_strerror(number));
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new();
    for (const char *name; (name = g_dir_read_name(dir));)
        if (*name != '.')
            g_ptr_array_add(names, (void *)text_copy(name));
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

GString *file_read(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    GString *bytes = g_string_new(NULL);
    char chunk[1 << 16];
    ssize_t got = -1;
    while (fd >= 0 && (got = read(fd, chunk, sizeof chunk)) > 0)
        g_string_append_len(bytes, chunk, got);
    int number = errno;
    if (fd >= 0)
        close(fd);
    if (got == 0)
        return bytes;
    shortage_exit_on(number, path);
    g_string_free(bytes, TRUE);
    errno = number;
    return NULL;
}

bool file_cannot_write(const char *path, GError **error)
{
    return fail(error, "cannot write to %s: %s", path,
                shortage_explain(errno, "choose another place"));
}

/* access() says yes to root even in /proc, so really make a file. */
bool folder_is_writable(const char *folder)
{
    g_autofree char *probe = g_build_filename(folder, ".bench-XXXXXX", NULL);
    int fd = g_mkstemp(probe);
    return fd >= 0 && close(fd) == 0 && unlink(probe) == 0;
}

bool folder_prepare_output(const char *folder, GError **error)
{
    return (g_mkdir_with_parents(folder, 0777) == 0 && folder_is_writable(folder)) ||
           file_cannot_write(folder, error);
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    ssize_t written = 0;
    for (size_t done = 0; done < length; done += (size_t)written)
        if ((written = write(fd, (const char *)bytes + done, length - done)) < 0)
            return false;
    return true;
}

/* Only root can give a file away. Under another group, the old group's rights would be a leak. */
static bool take_over(int fd, const struct stat *old)
{
    bool has_group =
        fchown(fd, old->st_uid, old->st_gid) == 0 || fchown(fd, (uid_t)-1, old->st_gid) == 0;
    /* Some file systems have no modes, and refuse. The new file then stays as private as it began.
     */
    fchmod(fd, old->st_mode & (has_group ? 0777 : 0707));
    return fsync(fd) == 0;
}

/* g_file_set_contents would reset the mode and owner. */
bool file_replace(const char *path, const char *bytes, size_t length, GError **error)
{
    const char *target = path_absolute(path);
    struct stat old;
    bool exists = stat(target, &old) == 0;
    g_autofree char *fresh = g_build_filename(path_folder(target), ".bench-XXXXXX", NULL);
    int fd = g_mkstemp_full(fresh, O_WRONLY | O_CLOEXEC, exists ? 0600 : 0666);
    if (fd < 0)
        return file_cannot_write(path, error);
    bool is_whole = file_write_all(fd, bytes, length) && (!exists || take_over(fd, &old));
    if (close(fd) == 0 && is_whole && rename(fresh, target) == 0)
        return true;
    file_cannot_write(path, error);
    unlink(fresh);
    return false;
}
