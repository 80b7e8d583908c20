/* channel.h - the memory that recorded processes share with `bench`: one sparse memory file.
 *
 *   | directory | channel 0 | channel 1 | ...        each at a multiple of CHANNEL_STRIDE
 *
 * Each heap has a channel: a fork or an exec starts a new one. An event is in shared memory before
 * its call returns, so no way of dying loses it. The writer's mapping holds a lock on the channel's
 * first byte, which the kernel drops on exit or exec; that tells `bench` that no more will come.
 *
 * Threads take tickets from one counter: before they release an address, and after they obtain one.
 * So in ticket order no address is handed out while it is live.
 *
 * `bench` reads the clock, the process's memory and its page tables from outside. */
#pragma once
#include "trace/event.h"
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#define CHANNEL_VARIABLE "BENCH_RECORD" /* in the environment: a path that opens the file */
#define CHANNEL_FILE_NAME "bench-recording"

enum {
    CHANNEL_EVENTS = 1 << 17,
    CHANNEL_STRIDE = 8 << 20,
    CHANNEL_LIMIT = 1 << 20,
    LAUNCH_LIMIT = 1 << 16,
    CACHE_LINE = 128,
};

/* From this size on, the written part of a block is counted. */
enum { LARGE_BLOCK_BYTES = 32 << 10 };

/* Events beside those that make requests. */
enum {
    EVENT_WRITTEN =
        EVENT_RENAME + 1, /* the block is about to go; `size` inner pages are resident */
    EVENT_LOOK, /* the same, but `bench` is to count, while the thread waits. With no block: the
                   process is about to exit or exec */
    EVENT_THREAD_END,
};

/* The whole pages inside a block. */
struct inner_pages {
    uint64_t first, count;
};

static inline struct inner_pages inner_pages_of(uint64_t address, uint64_t size, uint64_t page)
{
    uint64_t first = (address + page - 1) / page, end = (address + size) / page;
    return (struct inner_pages){first, end > first ? end - first : 0};
}

#define WAKE_SIGNAL SIGURG /* to `bench`; any other program ignores it */

/* An exec or spawn. The program was recorded if a channel from `first_channel` on has its pid. */
struct launch {
    _Atomic pid_t pid; /* 0 if it failed */
    uint32_t first_channel;
    char name[56];
};

struct directory {
    pthread_mutex_t reading; /* robust; `bench` holds it for as long as it reads */
    pid_t reader;
    _Atomic uint32_t channel_count, launch_count;
    _Atomic uint32_t failure_count; /* forked processes that could not open a channel */
    struct launch launches[LAUNCH_LIMIT];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): it keeps the two ends apart */
struct channel {
    _Atomic bool is_open; /* the lock is held, and `pid`, `is_fork` and `command` are set */
    bool is_fork;
    bool has_own_malloc; /* the program's definition comes before the recorder's */
    bool has_direct_new; /* C++ new is the allocator's own, and does not call malloc */
    pid_t pid;
    pid_t proc_pid;            /* as /proc has it, which differs in a new pid namespace */
    uint64_t start_ns, cpu_ns; /* the monotonic clock and the process's own, at the start */
    _Atomic uint32_t thread_count;
    uint32_t command_bytes;
    char command[2048]; /* words that each end in a NUL; may be cut short */

    _Alignas(CACHE_LINE) _Atomic uint64_t next_ticket;
    _Alignas(CACHE_LINE) _Atomic uint64_t read_count;
    _Atomic uint64_t awaited_count; /* a thread waits until so many are read */
    _Alignas(CACHE_LINE) struct ring_entry {
        struct event event;
        uint32_t thread;        /* from 1; 0 for one that has reported its end */
        _Atomic uint32_t stamp; /* ticket + 1, written last */
    } ring[CHANNEL_EVENTS];
};
static_assert(sizeof(struct directory) <= CHANNEL_STRIDE, "it ends before the first channel");
static_assert(sizeof(struct channel) <= CHANNEL_STRIDE, "it ends before the next channel");

static inline off_t channel_offset(uint32_t index) { return ((off_t)index + 1) * CHANNEL_STRIDE; }

static inline struct flock channel_lock(uint32_t index)
{
    return (struct flock){.l_type = F_WRLCK, .l_start = channel_offset(index), .l_len = 1};
}
