#include "try/proc.h"
#include "util/files.h"
#include "util/list.h"
#include "util/procfs.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static int64_t bytes_after(const char *text, const char *private, const char *shared)
{
    int64_t bytes = procfs_bytes(text, private);
    return bytes < 0 ? -1 : bytes + MAX(procfs_bytes(text, shared), 0);
}

static pid_t pid_of(const char *name) { return (pid_t)g_ascii_strtoll(name, NULL, 10); }

static struct vitals read_vitals(pid_t thread)
{
    char text[PROCFS_BYTES];
    procfs_read(thread, "status", text);
    struct vitals vitals = {.thread = thread,
                            .bytes = bytes_after(text, "\nRssAnon:", "\nRssShmem:")};
    if (*text) {
        vitals.process = (pid_t)procfs_number(text, "\nTgid:");
        vitals.threads = procfs_number(text, "\nThreads:");
    }
    return vitals;
}

/* A main thread that has ended before the others shows no memory. */
struct vitals proc_vitals(pid_t thread)
{
    struct vitals vitals = read_vitals(thread);
    if (vitals.bytes < 0 && vitals.threads > 1) {
        TEXT_SCOPE;
        g_autoptr(GPtrArray) tasks = folder_list(text_format("/proc/%d/task", thread), NULL);
        for (guint i = 0; tasks && i < tasks->len && vitals.bytes < 0; i++)
            vitals = read_vitals(pid_of(tasks->pdata[i]));
    }
    return vitals.bytes < 0 ? (struct vitals){0} : vitals;
}

int64_t proc_share_bytes(pid_t thread)
{
    char text[PROCFS_BYTES];
    procfs_read(thread, "smaps_rollup", text);
    return bytes_after(text, "\nPss_Anon:", "\nPss_Shmem:");
}

unsigned proc_signal_descendants(int number)
{
    TEXT_SCOPE;
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) names = folder_list("/proc", NULL), living = g_ptr_array_new();
    for (guint i = 0; names && i < names->len; i++) {
        char text[PROCFS_BYTES] = "";
        pid_t pid = pid_of(names->pdata[i]);
        if (pid)
            procfs_read(pid, "status", text);
        g_hash_table_insert(parents, GINT_TO_POINTER(pid),
                            GINT_TO_POINTER(*text ? procfs_number(text, "\nPPid:") : 0));
        if (*text && (!strstr(text, "\nState:\tZ") || procfs_number(text, "\nThreads:") > 1))
            list_add(living, GINT_TO_POINTER(pid));
    }
    unsigned count = 0;
    list_each (void, pid, living) {
        void *ancestor = g_hash_table_lookup(parents, pid);
        for (guint depth = living->len; depth && ancestor && GPOINTER_TO_INT(ancestor) != getpid();
             depth--)
            ancestor = g_hash_table_lookup(parents, ancestor);
        count += GPOINTER_TO_INT(ancestor) == getpid() && kill(GPOINTER_TO_INT(pid), number) == 0;
    }
    return count;
}
