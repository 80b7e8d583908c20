#include "record/process.h"
#include "trace/ledger.h"
#include "trace/lines.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/shortage.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { BATCH = CHANNEL_EVENTS / 8, AHEAD = 12, COMMENT_BYTES = 1 << 16 };
#define STALL_NS UINT64_C(2000000000)

struct process *process_new(int fd, uint32_t index, const char *path, uint64_t request_limit)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){.index = index,
                                .request_limit = request_limit,
                                .writer = trace_writer_new(path),
                                .comment = g_string_new(NULL),
                                .fd = fd,
                                .ledger = ledger_new()};
    process->channel = mmap(NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                            channel_offset(index));
    if (process->channel == MAP_FAILED)
        fatal("cannot follow another process", shortage_explain(errno, NULL));
    return process;
}

void process_free(struct process *process)
{
    trace_writer_free(process->writer);
    g_string_free(process->comment, TRUE);
    g_free(process->command);
    g_free(process);
}

static void convert(struct process *process, struct event event)
{
    /* A wild pointer in the program can reach the ring. */
    if (process->is_cut_short || event.kind > EVENT_RENAME || event.kind == OP_FREE_NULL)
        return;
    struct request requests[LEDGER_MAX_REQUESTS];
    unsigned count = ledger_apply(process->ledger, &event, requests);
    for (unsigned i = 0; i < count; i++) {
        if ((process->is_cut_short = process->request_count == process->request_limit))
            return;
        process->request_count++;
        if (trace_writer_add(process->writer, &requests[i]) > LINES_MAX_BYTES - COMMENT_BYTES)
            process->request_limit = process->request_count;
    }
}

/* Stops at `end`, or at a ticket whose event is not written yet. */
static void read_until(struct process *process, uint64_t end)
{
    struct ring_entry *ring = process->channel->ring;
    uint64_t ticket = process->read_count;
    for (; ticket < end; ticket++) {
        struct ring_entry *entry = &ring[ticket % CHANNEL_EVENTS];
        if (atomic_load_explicit(&entry->stamp, memory_order_acquire) != ticket + 1)
            break;
        ledger_prefetch(process->ledger, ring[(ticket + AHEAD) % CHANNEL_EVENTS].event.address);
        convert(process, entry->event);
    }
    process->read_count = ticket;
}

/* A signal handler that jumps out of a call leaves its ticket unused for ever. Once the ring has
 * filled behind it, the program would wait for ever too. */
static bool is_stuck(struct process *process)
{
    if (process->channel->next_ticket <= process->read_count + CHANNEL_EVENTS)
        return false;
    if (!process->stalled_since_ns)
        process->stalled_since_ns = clock_now_ns();
    return clock_now_ns() - process->stalled_since_ns > STALL_NS;
}

size_t process_read(struct process *process)
{
    uint64_t start = process->read_count;
    read_until(process, start + BATCH);
    if (process->read_count == start) {
        if (!is_stuck(process))
            return 0;
        process->read_count++;
        process->skipped_count++;
    }
    process->stalled_since_ns = 0;
    process->channel->read_count = process->read_count;
    return process->read_count - start;
}

bool process_is_gone(const struct process *process)
{
    struct flock lock = channel_lock(process->index);
    return process->channel->is_open && fcntl(process->fd, F_OFD_GETLK, &lock) == 0 &&
           lock.l_type == F_UNLCK;
}

static void read_identity(struct process *process)
{
    const struct channel *channel = process->channel;
    char words[sizeof channel->command] = "";
    size_t length = MIN(channel->command_bytes, sizeof words - 1);
    memcpy(words, channel->command, length);
    process->name = text_intern(path_base(words));
    GString *command = g_string_new(text_shell_word(process->name));
    for (size_t at = strlen(words) + 1; at < length; at += strlen(words + at) + 1)
        g_string_append_printf(command, " %s", text_shell_word(words + at));
    process->command = g_string_free(command, FALSE);
    process->pid = channel->is_open ? channel->pid : 0;
    process->is_fork = channel->is_fork;
    process->has_own_malloc = channel->has_own_malloc;
    process->has_direct_new = channel->has_direct_new;
    process->thread_count = channel->thread_count;
}

static void write_comment(struct process *process)
{
    GString *text = process->comment;
    g_string_printf(text, "recorded from: %s\n", process->command);
    if (process->is_fork)
        g_string_append(text, "a forked child: the blocks that it inherited are not here\n");
    if (process->thread_count > 1)
        g_string_append_printf(text, "%u threads, merged into one order\n", process->thread_count);
    if (process->has_direct_new)
        g_string_append(text, "its allocator has its own C++ new, whose calls are not here\n");
    if (process->is_cut_short)
        g_string_append(text, "cut short: the program made more requests\n");
    if (process->is_running)
        g_string_append(text, "cut short: the process was still running\n");
    if (process->skipped_count)
        g_string_append_printf(text, "calls that were interrupted and are left out: %s\n",
                               text_count(process->skipped_count));
    ledger_describe_gaps(process->ledger, text);
    g_strchomp(text->str);
}

void process_finish(struct process *process)
{
    process->is_running = !process_is_gone(process);
    uint64_t tickets = process->channel->next_ticket;
    uint64_t end = MIN(tickets, process->read_count + CHANNEL_EVENTS);
    /* A thread that died holding a ticket had not returned its block, or not yet freed it. */
    for (read_until(process, end); process->read_count < end; read_until(process, end))
        process->read_count++;
    read_identity(process);
    write_comment(process);
    ledger_free(process->ledger);
    if (!process->is_running)
        madvise(process->channel, sizeof(struct channel), MADV_REMOVE);
    munmap(process->channel, sizeof(struct channel));
}
