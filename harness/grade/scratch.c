#include "grade/scratch.h"
#include "grade/file_name.h"
#include "plugin/cache.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/shortage.h"
#include "util/tool.h"
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define CANNOT_UNPACK "cannot unpack an archive in the cache"

static const struct limits {
    enum sandbox_role role;
    uint64_t entries, mib, wanted_mib;
} limits_of[] = {
    [ARCHIVE_OF_CLASS] = {SANDBOX_DRIVER, 1000000, 64 << 10, 8 << 10},
    [ARCHIVE_OF_STUDENT] = {SANDBOX_COMPILER, 10000, 256, 32},
};

/* -1 if another grader has it. */
static int lock_folder(const char *folder, int flags)
{
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | flags) == 0)
        return fd;
    close(fd);
    return -1;
}

static void remove_abandoned(const char *parent)
{
    g_autoptr(GPtrArray) names = folder_list(parent, NULL);
    for (guint i = 0; names && i < names->len; i++) {
        int lock = lock_folder(path_join(parent, names->pdata[i]), LOCK_NB);
        if (lock >= 0) {
            folder_remove(path_join(parent, names->pdata[i]));
            close(lock);
        }
    }
}

static const char *new_folder(const char *parent)
{
    g_autofree char *folder = g_build_filename(parent, "XXXXXX", NULL);
    require(g_mkdtemp(folder), CANNOT_UNPACK);
    return text_intern(folder);
}

static const char *own_folder(struct scratch *scratch)
{
    static GMutex mutex;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) turn = g_mutex_locker_new(&mutex);
    if (scratch->folder)
        return scratch->folder;
    const char *parent = cache_folder("unpacked", NULL);
    require(parent, CANNOT_UNPACK);
    int parents_lock = lock_folder(parent, 0);
    if (parents_lock >= 0)
        remove_abandoned(parent);
    scratch->folder = new_folder(parent);
    scratch->lock = lock_folder(scratch->folder, 0);
    close(parents_lock);
    return scratch->folder;
}

void scratch_clear(struct scratch *scratch)
{
    if (!scratch->folder)
        return;
    folder_remove(g_steal_pointer(&scratch->folder));
    close(scratch->lock);
}

void unpacked_clear(struct unpacked *unpacked)
{
    g_free(unpacked->failure);
    g_clear_pointer(&unpacked->troubles, g_hash_table_unref);
}

static void take_troubles(struct unpacked *unpacked, const GString *records)
{
    const char *end = records->str + records->len;
    for (const char *path = records->str, *reason; (reason = strchr(path, '\0') + 1) < end;
         path = strchr(reason, '\0') + 1) {
        TEXT_SCOPE;
        const char *at = text_take(g_canonicalize_filename(path, unpacked->folder));
        for (; g_str_has_prefix(at, unpacked->folder) &&
               !g_hash_table_contains(unpacked->troubles, at);
             at = path_folder(at))
            g_hash_table_insert(unpacked->troubles, g_strdup(at), g_strdup(text_escaped(reason)));
    }
}

static char *failure_of(const struct tool_run *run, const char *folder)
{
    const char *said = g_strchomp(run->err->str);
    int shortage = shortage_named_in(said, folder);
    if (shortage || sandbox_has_complained(said))
        fatal(CANNOT_UNPACK, shortage ? shortage_explain(shortage, NULL) : said);
    return g_strdup(*said ? text_name(said) : "takes too long to unpack");
}

struct unpacked scratch_unpack(struct scratch *scratch, const char *archive, enum archive_kind kind)
{
    const struct limits *limits = &limits_of[kind];
    const char *program = path_in_lib("unpack"), *path = path_absolute(archive);
    struct unpacked unpacked = {.folder = new_folder(own_folder(scratch)),
                                .troubles =
                                    g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    sandbox_wrap(argv, (struct sandbox){limits->role, scratch->trust,
                                        (const char *[]){program, path, NULL}, unpacked.folder,
                                        unpacked.folder});
    list_add(argv, program, path, (FILE_NAME_WANTED), text_format("%" PRIu64, limits->entries),
             text_format("%" PRIu64, limits->mib << 20),
             text_format("%" PRIu64, limits->wanted_mib << 20));
    g_auto(ToolRun) run = {0};
    g_autoptr(GError) error = NULL;
    if (!tool_run(argv, unpacked.folder, &run, &error))
        fatal(CANNOT_UNPACK, error->message);
    if (run.succeeded)
        take_troubles(&unpacked, run.out);
    else
        unpacked.failure = failure_of(&run, unpacked.folder);
    return unpacked;
}
