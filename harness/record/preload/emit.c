#include "record/preload/emit.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

enum state { UNOPENED, OPENING, SETTLED };

/* The kernel zeroes this in a child, however it was forked, so the child opens its own channel. */
static struct process {
    struct channel *_Atomic channel;
    _Atomic enum state state;
    uint32_t number; /* the channel's index + 1 */
} * process;

static struct directory *directory;
static char path[64]; /* a copy: the program may clear its environment and then fork */
static THREAD_LOCAL uint32_t counted_in; /* the number of the channel that knows of this thread */

/* Raw system calls are neither cancellation points nor interposed by other preloaded libraries. */
static int open_file(const char *name, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, name, flags | O_CLOEXEC);
}

static void *map(size_t bytes, int fd, off_t offset, int advice)
{
    int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void *memory =
        (void *)syscall(SYS_mmap, NULL, bytes, PROT_READ | PROT_WRITE, flags, (long)fd, offset);
    return memory != MAP_FAILED && syscall(SYS_madvise, memory, bytes, advice) == 0 ? memory : NULL;
}

static void pause_briefly(void) { syscall(SYS_nanosleep, &(struct timespec){0, 50000}, NULL); }

static bool is_bench_reading(void)
{
    int status = pthread_mutex_trylock(&directory->reading);
    if (status == EOWNERDEAD)
        pthread_mutex_consistent(&directory->reading);
    if (status == 0 || status == EOWNERDEAD)
        pthread_mutex_unlock(&directory->reading);
    return status == EBUSY;
}

static void introduce(struct channel *channel, bool is_fork)
{
    int fd = open_file("/proc/self/cmdline", O_RDONLY);
    long length = syscall(SYS_read, fd, channel->command, sizeof channel->command - 1);
    syscall(SYS_close, fd);
    channel->command_bytes = length > 0 ? (uint32_t)length : 0;
    channel->pid = (pid_t)syscall(SYS_getpid);
    channel->is_fork = is_fork;
    channel->is_open = true;
}

static struct channel *claim_channel(int fd)
{
    bool is_fork = directory;
    if (!directory && !(directory = map(sizeof *directory, fd, 0, MADV_DONTDUMP)))
        return NULL;
    uint32_t index = directory->channel_count++;
    struct flock lock = channel_lock(index);
    if (index >= CHANNEL_LIMIT || syscall(SYS_fcntl, fd, F_OFD_SETLK, &lock) != 0)
        return NULL;
    struct channel *channel = map(sizeof *channel, fd, channel_offset(index), MADV_DONTFORK);
    if (channel)
        introduce(channel, is_fork);
    process->number = index + 1;
    return channel;
}

/* A process can outlive `bench`, whose pid may then become that of some other program. */
static bool is_path_ours(void)
{
    static const char ours[] = "/memfd:" CHANNEL_FILE_NAME;
    char target[sizeof ours] = "";
    syscall(SYS_readlinkat, AT_FDCWD, path, target, sizeof target - 1);
    return strcmp(target, ours) == 0;
}

static void open_channel(void)
{
    int fd = is_path_ours() ? open_file(path, O_RDWR) : -1;
    if (fd >= 0) {
        process->channel = claim_channel(fd);
        syscall(SYS_close, fd);
    }
    if (!process->channel && directory)
        directory->failure_count++;
}

/* The first call comes before there is a second thread, since starting one allocates. */
static bool find_bench(void)
{
    const char *value = getenv(CHANNEL_VARIABLE);
    if (!value)
        return false;
    strncpy(path, value, sizeof path - 1);
    return (process = map(sizeof *process, -1, 0, MADV_WIPEONFORK));
}

struct channel *emit_channel(void)
{
    int saved_errno = errno;
    if (process || find_bench()) {
        if (atomic_compare_exchange_strong(&process->state, &(enum state){UNOPENED}, OPENING)) {
            open_channel();
            process->state = SETTLED;
        }
        while (process->state != SETTLED)
            pause_briefly();
    }
    errno = saved_errno;
    return process ? process->channel : NULL;
}

struct directory *emit_directory(void) { return directory; }

static bool has_room(struct channel *channel, uint64_t ticket)
{
    return ticket < channel->read_count + CHANNEL_EVENTS;
}

static __attribute__((cold)) bool wait_for_room(struct channel *channel, uint64_t ticket)
{
    int saved_errno = errno;
    while (!has_room(channel, ticket) && is_bench_reading())
        pause_briefly();
    errno = saved_errno;
    if (has_room(channel, ticket))
        return true;
    process->channel = NULL;
    return false;
}

static uint64_t take_ticket(struct channel *channel)
{
    if (!__libc_single_threaded)
        return channel->next_ticket++;
    uint64_t ticket = atomic_load_explicit(&channel->next_ticket, memory_order_relaxed);
    atomic_store_explicit(&channel->next_ticket, ticket + 1, memory_order_relaxed);
    return ticket;
}

void emit(unsigned kind, const void *address, uintptr_t old, size_t size)
{
    struct channel *channel = process ? process->channel : NULL;
    if (!channel && !(channel = emit_channel()))
        return;
    if (counted_in != process->number) {
        counted_in = process->number;
        channel->thread_count++;
    }
    uint64_t ticket = take_ticket(channel);
    if (!has_room(channel, ticket) && !wait_for_room(channel, ticket))
        return;
    struct ring_entry *entry = &channel->ring[ticket % CHANNEL_EVENTS];
    entry->event = event_make(kind, (uintptr_t)address, old, size);
    atomic_store_explicit(&entry->stamp, ticket + 1, memory_order_release);
}
