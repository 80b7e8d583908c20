#include "record/preload/emit.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { AHEAD = 32 };
enum state { UNOPENED, OPENING, SETTLED };

/* The kernel zeroes this in a child, however it was forked, so the child opens its own channel. */
static struct process {
    struct channel *_Atomic channel;
    _Atomic enum state state;
    uint32_t number; /* the channel's index + 1 */
} * process;

static struct directory *directory;
static char path[64]; /* a copy: the program may clear its environment and then fork */
static pthread_key_t end_key;
static bool has_end_key;

static THREAD_LOCAL struct {
    uint32_t channel; /* the number of the one that knows of this thread */
    uint32_t number;
} thread;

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

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

uint64_t emit_now_ns(void) { return read_clock(CLOCK_MONOTONIC); }

static pid_t read_proc_pid(void)
{
    char name[16] = "";
    syscall(SYS_readlinkat, AT_FDCWD, "/proc/self", name, sizeof name - 1);
    pid_t pid = 0;
    for (const char *at = name; *at; at++)
        pid = 10 * pid + (*at - '0');
    return pid;
}

static void introduce(struct channel *channel, bool is_fork)
{
    int fd = open_file("/proc/self/cmdline", O_RDONLY);
    long length = syscall(SYS_read, fd, channel->command, sizeof channel->command - 1);
    syscall(SYS_close, fd);
    channel->command_bytes = length > 0 ? (uint32_t)length : 0;
    channel->pid = (pid_t)syscall(SYS_getpid);
    channel->proc_pid = read_proc_pid();
    channel->start_ns = emit_now_ns();
    channel->cpu_ns = read_clock(CLOCK_PROCESS_CPUTIME_ID);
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

/* Other destructors may still free memory, so this one goes on to the last round. */
static void end_thread(void *round)
{
    if ((uintptr_t)round < PTHREAD_DESTRUCTOR_ITERATIONS) {
        pthread_setspecific(end_key, (char *)round + 1);
    } else if (thread.channel == process->number) {
        emit(EVENT_THREAD_END, NULL, 0, 0);
        thread.number = 0;
    }
}

/* The first call comes before there is a second thread, since starting one allocates. */
static bool find_bench(void)
{
    const char *value = getenv(CHANNEL_VARIABLE);
    if (!value)
        return false;
    strncpy(path, value, sizeof path - 1);
    /* Setting a later key than glibc's first 32 would allocate. */
    has_end_key = has_end_key || (pthread_key_create(&end_key, end_thread) == 0 && end_key < 32);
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

static __attribute__((cold)) void begin_thread(struct channel *channel)
{
    thread.channel = process->number;
    thread.number = ++channel->thread_count;
    if (has_end_key)
        pthread_setspecific(end_key, (void *)1);
}

/* Returns the ticket. */
static inline uint64_t send(struct channel *channel, struct event event)
{
    uint64_t ticket = take_ticket(channel);
    if (has_room(channel, ticket) || wait_for_room(channel, ticket)) {
        struct ring_entry *entry = &channel->ring[ticket % CHANNEL_EVENTS];
        /* Its line was last in `bench`'s cache, and a later ticket would wait for the store. */
        __builtin_prefetch(&channel->ring[(ticket + AHEAD) % CHANNEL_EVENTS], 1);
        entry->event = event;
        entry->thread = thread.number;
        atomic_store_explicit(&entry->stamp, (uint32_t)ticket + 1, memory_order_release);
    }
    return ticket;
}

void emit(unsigned kind, const void *address, uintptr_t old, size_t size)
{
    struct channel *channel = process ? process->channel : NULL;
    if (!channel && !(channel = emit_channel()))
        return;
    if (thread.channel != process->number)
        begin_thread(channel);
    send(channel, event_make(kind, (uintptr_t)address, old, size));
}

/* The wait has a limit, since a signal handler may exit while its thread holds an earlier ticket.
 */
void emit_look(const void *block)
{
    enum { PATIENCE_NS = 2000000000 };
    struct channel *channel = process ? process->channel : NULL;
    int saved_errno = errno;
    if (!channel || !channel->next_ticket || !is_bench_reading())
        return;
    uint64_t ticket = send(channel, event_make(EVENT_LOOK, (uintptr_t)block, 0, 0));
    uint64_t start_ns = emit_now_ns();
    channel->awaited_count = ticket + 1;
    if (channel->pid == channel->proc_pid)
        syscall(SYS_kill, directory->reader, WAKE_SIGNAL);
    while (channel->read_count <= ticket && emit_now_ns() - start_ns < PATIENCE_NS &&
           is_bench_reading())
        pause_briefly();
    errno = saved_errno;
}

void emit_farewell(void)
{
    const struct channel *channel = process ? process->channel : NULL;
    if (channel && channel->pid == syscall(SYS_getpid))
        emit_look(NULL);
}
