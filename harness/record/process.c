#include "record/process.h"

#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/procfs.h"
#include "util/shortage.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BATCH = CHANNEL_EVENTS / 8, AHEAD = 12 };

/* Looks that the process did not ask for: how often, how long, and the rest after one as a multiple
 * of its cost. */
enum { TICK_NS = 1000000, GLANCE_NS = 200000, REST_FACTOR = 10 };
#define STALL_NS UINT64_C(2000000000)

struct process *process_new(int fd, uint32_t index, const char *path, uint64_t request_limit)
{
    struct process *process = g_new(struct process, 1);
    *process = (struct process){
        .index = index, .witness = WITNESS_NONE, .comment = g_string_new(NULL), .fd = fd};
    scribe_init(&process->scribe, path, request_limit);
    process->channel = mmap(NULL, sizeof(struct channel), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                            channel_offset(index));
    if (process->channel == MAP_FAILED)
        fatal("cannot follow another process", shortage_explain(errno, NULL));
    return process;
}

void process_free(struct process *process)
{
    trace_writer_free(process->scribe.writer);
    g_free(process->witness.command);
    g_string_free(process->comment, TRUE);
    g_free(process->command);
    g_free(process);
}

static uint64_t elapsed_ms(struct process *process)
{
    uint64_t now_ns = clock_now_ns();
    if (!process->start_ns) /* the process's clock may be another namespace's */
        process->start_ns =
            CLAMP(process->channel->start_ns, now_ns - MIN(now_ns, STALL_NS), now_ns);
    return (now_ns - process->start_ns) / 1000000;
}

static void count_pages(struct process *process, uint64_t block, uint64_t limit_ns)
{
    struct scribe *scribe = &process->scribe;
    int pagemap = procfs_open(process->channel->proc_pid, "pagemap");
    if (pagemap < 0) {
        process->is_hidden |= errno != EMFILE && errno != ESRCH && !process_is_gone(process);
        if (process->is_hidden)
            large_give_up(scribe->large);
        return;
    }
    uint64_t id = 0;
    if (block && ledger_find(scribe->ledger, block, &id))
        large_count_one(scribe->large, pagemap, id);
    large_count_all(scribe->large, pagemap, limit_ns);
    close(pagemap);
}

/* Reads the clock, the process's memory and the pages of its large blocks, `block` first. */
static void look(struct process *process, uint64_t block, uint64_t limit_ns)
{
    struct scribe *scribe = &process->scribe;
    uint64_t start_ns = clock_now_ns(), ms = elapsed_ms(process);
    scribe_set_time(scribe, ms);
    if (!scribe->is_cut_short) {
        struct meter_reading reading = meter_read(process->channel->proc_pid, ms);
        if (reading.anonymous_bytes >= 0 && large_has_blocks(scribe->large))
            count_pages(process, block, limit_ns);
        if (process_is_gone(process)) /* what was read may be another program's */
            large_forget_counts(scribe->large);
        else
            meter_add(&process->meter, reading);
    }
    process->horizon = process->channel->next_ticket;
    process->due_ns = start_ns + MAX(TICK_NS, REST_FACTOR * (clock_now_ns() - start_ns));
}

/* Stops at `end`, after a look that the process asked for, or at an event that is not written yet.
 */
static void read_until(struct process *process, uint64_t end)
{
    struct ring_entry *ring = process->channel->ring;
    uint64_t ticket = process->read_count;
    while (ticket < end) {
        struct ring_entry *entry = &ring[ticket % CHANNEL_EVENTS];
        if (atomic_load_explicit(&entry->stamp, memory_order_acquire) != (uint32_t)ticket + 1)
            break;
        struct event event = entry->event;
        __builtin_prefetch(&ring[(ticket + 8 * AHEAD) % CHANNEL_EVENTS]);
        if (process->scribe.thread_count < 2) /* otherwise the scribe does it, in its own order */
            ledger_prefetch(process->scribe.ledger,
                            ring[(ticket + AHEAD) % CHANNEL_EVENTS].event.address);
        ticket++;
        process->has_left = event.kind == EVENT_LOOK && !event.address;
        if (event.kind == EVENT_LOOK) {
            look(process, event.address, STALL_NS / 2);
            break;
        }
        scribe_add(&process->scribe, &event, entry->thread);
    }
    process->read_count = ticket;
    if (ticket >= process->horizon)
        scribe_write_counts(&process->scribe);
}

/* Each event gets the time of the first look after it, or of one less than a tick before. */
static void move_horizon(struct process *process)
{
    uint64_t tickets = process->channel->next_ticket;
    bool is_silent = process->has_left && tickets == process->read_count;
    if (clock_now_ns() >= process->due_ns && !is_silent) {
        look(process, 0, GLANCE_NS);
    } else if (tickets > process->read_count) {
        scribe_set_time(&process->scribe, elapsed_ms(process));
        process->horizon = tickets;
    }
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
    if (!process->channel->is_open)
        return 0;
    read_until(process, MIN(start + BATCH, process->horizon));
    if (process->read_count >= process->horizon) {
        move_horizon(process);
        read_until(process, MIN(start + BATCH, process->horizon));
    }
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

bool process_is_waiting(const struct process *process)
{
    const struct channel *channel = process->channel;
    return channel->awaited_count > process->read_count &&
           channel->ring[process->read_count % CHANNEL_EVENTS].stamp ==
               (uint32_t)process->read_count + 1;
}

bool process_is_gone(const struct process *process)
{
    struct flock lock = channel_lock(process->index);
    return process->channel->is_open && fcntl(process->fd, F_OFD_GETLK, &lock) == 0 &&
           lock.l_type == F_UNLCK;
}

static bool is_plain_text(const char *words, size_t length)
{
    for (size_t at = 0; at < length; at += strlen(words + at) + 1)
        if (!g_str_equal(words + at, text_name(words + at)))
            return false;
    return true;
}

static void read_identity(struct process *process)
{
    const struct channel *channel = process->channel;
    char words[sizeof channel->command] = "";
    size_t length = MIN(channel->command_bytes, sizeof words - 1);
    memcpy(words, channel->command, length);
    process->name = text_intern(path_base(words));
    g_autoptr(GString) arguments = g_string_new(NULL);
    for (size_t at = strlen(words) + 1; at < length; at += strlen(words + at) + 1)
        g_string_append_printf(arguments, " %s", text_shell_word(words + at));
    process->command = g_strconcat(text_shell_word(process->name), arguments->str, NULL);
    /* Only if it can be typed again. */
    if (!channel->is_fork && length && length < sizeof words - 1 && is_plain_text(words, length))
        process->witness.command = g_strconcat(text_shell_word(words), arguments->str, NULL);
    process->pid = channel->is_open ? channel->pid : 0;
    process->is_fork = channel->is_fork;
    process->has_own_malloc = channel->has_own_malloc;
    process->has_direct_new = channel->has_direct_new;
    process->reach_bytes = large_reach_bytes(process->scribe.large);
    meter_report(&process->meter, channel->cpu_ns, &process->witness);
}

bool process_has_other_memory(const struct process *process)
{
    enum { ANY_PROGRAMS_BYTES = 8 << 20 };
    int64_t reach = (int64_t)process->reach_bytes;
    return !process->is_fork &&
           process->witness.peak_rss_bytes > reach + MAX(reach, ANY_PROGRAMS_BYTES);
}

static void write_comment(struct process *process)
{
    GString *text = process->comment;
    g_string_printf(text, "recorded from: %s\n", process->command);
    if (process->is_fork)
        g_string_append(text, "a forked child: the blocks that it inherited are not here\n");
    if (process_has_other_memory(process))
        g_string_append(text, "most of its memory did not come from malloc, and is not here\n");
    if (process->is_hidden)
        g_string_append(text,
                        "it could not be seen in /proc, so large blocks count as written whole\n");
    if (process->has_direct_new)
        g_string_append(text, "its allocator has its own C++ new, whose calls are not here\n");
    if (process->scribe.is_cut_short)
        g_string_append(text, "cut short: the program made more requests\n");
    if (process->is_running)
        g_string_append(text, "cut short: the process was still running\n");
    if (process->skipped_count)
        g_string_append_printf(text, "calls that were interrupted and are left out: %s\n",
                               text_count(process->skipped_count));
    ledger_describe_gaps(process->scribe.ledger, text);
    g_strchomp(text->str);
}

void process_finish(struct process *process)
{
    process->is_running = !process_is_gone(process);
    uint64_t tickets = process->channel->next_ticket;
    uint64_t end = MIN(tickets, process->read_count + CHANNEL_EVENTS);
    /* A thread that died holding a ticket had not returned its block, or not yet freed it. */
    while (process->read_count < end) {
        uint64_t start = process->read_count;
        read_until(process, end);
        process->read_count += process->read_count == start;
    }
    scribe_write_counts(&process->scribe);
    read_identity(process);
    write_comment(process);
    scribe_finish(&process->scribe);
    if (!process->is_running)
        madvise(process->channel, sizeof(struct channel), MADV_REMOVE);
    munmap(process->channel, sizeof(struct channel));
}
