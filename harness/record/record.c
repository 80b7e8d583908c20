#include "record/record.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/shortage.h"
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BUSY_EVENTS = 4096, /* reading fewer at a time takes cache lines from under the writer */
    SHORT_PAUSE_NS = 250000,
    LONG_PAUSE_NS = 4000000,
    SWEEP_NS = 50000000,
};

struct recorder {
    struct recording *recording;
    const char *path;
    uint64_t request_limit;
    int fd;
    struct directory *directory;
    GPtrArray *active; /* the processes that are not finished */
    sigset_t signals, old_mask;
};

static void open_directory(struct recorder *recorder)
{
    int fd = recorder->fd = memfd_create(CHANNEL_FILE_NAME, MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, channel_offset(CHANNEL_LIMIT)) != 0 ||
        (recorder->directory = mmap(NULL, sizeof(struct directory), PROT_READ | PROT_WRITE,
                                    MAP_SHARED, fd, 0)) == MAP_FAILED)
        fatal("cannot make the memory for a recording", shortage_explain(errno, NULL));
    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&recorder->directory->reading, &kind);
    pthread_mutex_lock(&recorder->directory->reading);
    recorder->directory->reader = getpid();
}

static void close_directory(struct recorder *recorder)
{
    pthread_mutex_unlock(&recorder->directory->reading);
    munmap(recorder->directory, sizeof(struct directory));
    close(recorder->fd);
}

/* A path to our descriptor that works in any process, whichever descriptors that one closes. */
static const char *path_of_fd(int fd) { return text_format("/proc/%d/fd/%d", getpid(), fd); }

static char **make_environment(const char *library, int fd)
{
    /* LD_PRELOAD has no quoting. */
    if (strpbrk(library, " :$"))
        library = path_of_fd(open(library, O_RDONLY | O_CLOEXEC));
    const char *others = g_getenv("LD_PRELOAD");
    const char *preload = others && *others ? text_format("%s:%s", library, others) : library;
    char **environment = g_environ_setenv(g_get_environ(), "LD_PRELOAD", preload, TRUE);
    return g_environ_setenv(environment, CHANNEL_VARIABLE, path_of_fd(fd), TRUE);
}

static bool start(struct recorder *recorder, char **argv, GError **error)
{
    const char *library = path_in_lib("recorder.so");
    if (!path_is_file(library))
        return fail(error, "%s is missing; build or install bench again", library);
    g_auto(GStrv) environment = make_environment(library, recorder->fd);
    /* The command inherits this. A huge page would make one written byte look like 2 MiB. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &recorder->old_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    struct launch *launch = &recorder->directory->launches[recorder->directory->launch_count++];
    pid_t *pid = &recorder->recording->pid;
    int failure = posix_spawnp(pid, argv[0], NULL, &attributes, argv, environment);
    if (failure)
        return fail(error, "cannot run %s: %s", argv[0],
                    shortage_explain(failure, "check the command"));
    launch->pid = *pid;
    g_strlcpy(launch->name, path_base(argv[0]), sizeof launch->name);
    return true;
}

static void adopt_new_processes(struct recorder *recorder)
{
    GPtrArray *all = recorder->recording->processes;
    while (all->len < MIN(recorder->directory->channel_count, CHANNEL_LIMIT)) {
        list_add(all, process_new(recorder->fd, all->len, recorder->path, recorder->request_limit));
        list_add(recorder->active, all->pdata[all->len - 1]);
    }
}

static void finish_processes(struct recorder *recorder, bool running_too)
{
    for (unsigned i = recorder->active->len; i-- > 0;)
        if (running_too || process_is_gone(recorder->active->pdata[i]))
            process_finish(g_ptr_array_remove_index_fast(recorder->active, i));
}

/* Sleeps until a signal comes, and says whether the top process has ended. */
static bool wait_for_end(struct recorder *recorder, long pause_ns)
{
    struct recording *recording = recorder->recording;
    siginfo_t info;
    int number = sigtimedwait(&recorder->signals, &info, &(struct timespec){0, pause_ns});
    if (number == SIGCHLD)
        return waitpid(recording->pid, &recording->wait_status, WNOHANG) != 0;
    /* What the terminal sends, the command has had too. */
    if (number > 0 && number != WAKE_SIGNAL && info.si_code != SI_KERNEL)
        kill(recording->pid, number);
    return false;
}

static void follow(struct recorder *recorder)
{
    uint64_t swept_ns = clock_now_ns();
    for (long pause_ns = 0; !wait_for_end(recorder, pause_ns);) {
        adopt_new_processes(recorder);
        size_t count = 0;
        bool is_awaited = false;
        list_each (struct process, process, recorder->active) {
            count += process_read(process);
            is_awaited |= process_is_waiting(process);
        }
        pause_ns = count >= BUSY_EVENTS || is_awaited ? 0
                   : count                            ? SHORT_PAUSE_NS
                           : MIN(pause_ns + SHORT_PAUSE_NS, LONG_PAUSE_NS);
        if (clock_now_ns() - swept_ns > SWEEP_NS) {
            finish_processes(recorder, false);
            swept_ns = clock_now_ns();
        }
    }
    adopt_new_processes(recorder);
    finish_processes(recorder, true);
}

static bool was_recorded(const struct launch *launch, const GPtrArray *processes)
{
    for (unsigned i = launch->first_channel; i < processes->len; i++)
        if (((const struct process *)processes->pdata[i])->pid == launch->pid)
            return true;
    return false;
}

static void find_missed(struct recording *recording, const struct directory *directory)
{
    for (uint32_t i = 0; i < MIN(directory->launch_count, LAUNCH_LIMIT); i++) {
        struct launch launch = directory->launches[i];
        launch.name[sizeof launch.name - 1] = '\0';
        if (launch.pid && !was_recorded(&launch, recording->processes))
            g_array_append_val(recording->missed, launch);
    }
    recording->failure_count = directory->failure_count;
}

bool record_run(char **argv, const char *path, uint64_t request_limit, struct recording *recording,
                GError **error)
{
    static const int caught[] = {SIGCHLD, SIGINT,  SIGQUIT, SIGTERM,
                                 SIGHUP,  SIGUSR1, SIGUSR2, WAKE_SIGNAL};
    recording->processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    recording->missed = g_array_new(FALSE, FALSE, sizeof(struct launch));
    g_autoptr(GPtrArray) active = g_ptr_array_new();
    struct recorder recorder = {
        .recording = recording, .path = path, .request_limit = request_limit, .active = active};
    open_directory(&recorder);
    sigemptyset(&recorder.signals);
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        sigaddset(&recorder.signals, caught[i]);
    sigprocmask(SIG_BLOCK, &recorder.signals, &recorder.old_mask);
    bool is_started = start(&recorder, argv, error);
    if (is_started) {
        follow(&recorder);
        find_missed(recording, recorder.directory);
    }
    close_directory(&recorder);
    return is_started;
}

void recording_clear(struct recording *recording)
{
    g_clear_pointer(&recording->processes, g_ptr_array_unref);
    g_clear_pointer(&recording->missed, g_array_unref);
}
