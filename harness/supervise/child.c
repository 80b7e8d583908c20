#include "supervise/child.h"
#include "supervise/launch.h"

#include "util/clock.h"
#include "util/error.h"

#include "util/text.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#include "supervise/trouble.h"
#include "supervise/watch.h"
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_NS = WATCH_TICK_MS * 1000000, START_TICKS = 600, GRACE_TICKS = 20 };
#define GIB (UINT64_C(1) << 30)

static bool take_output(struct child *child)
{
    char buffer[1 << 16];
    ssize_t length = read(child->output_fd, buffer, sizeof buffer);
    if (length == 0) {
        close(child->output_fd);
        child->output_fd = -1;
    }
    if (length <= 0)
        return false;
    g_string_append_len(child->output, buffer, length);
    if (child->output->len > child->output_cap) {
        size_t excess = child->output->len - child->output_cap;
        g_string_erase(child->output, (gssize)(child->output_cap / 2), (gssize)excess);
        child->output_dropped += excess;
    }
    return true;
}

static void read_cpu_time(struct child *child)
{
    clockid_t clock = 0;
    if (child->pid && clock_getcpuclockid(child->pid, &clock) == 0) {
        uint64_t cpu_ns = clock_read_ns(clock);
        child->cpu_ns = MAX(child->cpu_ns, cpu_ns);
    }
}

static bool has_ended(const struct child *child)
{
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)child->spawned, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid;
}

/* A sandbox is left to collect its worker, and passes on a death by signal as 128 + the signal. */
static void reap(struct child *child)
{
    if (!child->spawned)
        return;
    read_cpu_time(child);
    bool is_wrapped = child->pid && child->pid != child->spawned;
    if (!has_ended(child))
        kill(is_wrapped ? child->pid : child->spawned, SIGKILL);
    if (!is_wrapped)
        kill(-child->spawned, SIGKILL);
    int *status = &child->wait_status;
    waitpid(child->spawned, status, 0);
    if (is_wrapped && WIFEXITED(*status) && WEXITSTATUS(*status) > 128)
        *status = W_EXITCODE(0, WEXITSTATUS(*status) - 128);
    child->spawned = child->pid = 0;
    for (int reads = 0; reads < 32 && take_output(child); reads++)
        ;
}

/* The worker's greeting carries its process id, as this namespace knows it. */
static bool receive(struct child *child)
{
    char byte = 0;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(child->socket, &message, MSG_CMSG_CLOEXEC) != 1)
        return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!child->pid && header && header->cmsg_type == SCM_CREDENTIALS)
        child->pid = ((const struct ucred *)CMSG_DATA(header))->pid;
    return true;
}

/* An address limit cannot do this where the heap is a terabyte of untouched pages. */
static bool is_over_memory(const struct child *child)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", child->pid), *text = NULL;
    if (!child->memory_limit || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    uint64_t resident_pages = g_ascii_strtoull(text + strcspn(text, " "), NULL, 10);
    return resident_pages * (uint64_t)getpagesize() > child->memory_limit;
}

struct patience {
    struct watch watch;
    unsigned ticks_left; /* for it to start, or to end after our verdict */
};

/* Returns false to give up. */
static bool tick(struct child *child, struct patience *patience)
{
    read_cpu_time(child);
    if (child->verdict || !child->pid)
        return --patience->ticks_left > 0;
    struct progress now = child->mailbox->progress;
    pid_t task = child->job.replay_kind && now.task ? (pid_t)now.task : child->pid;
    child->verdict = is_over_memory(child)
                         ? FAULT_CRASH
                         : watch_tick(&patience->watch, child->pid, task, child->cpu_ns, now);
    if (child->verdict) { /* on SIGUSR1 it notes where it is, and exits */
        tgkill(child->pid, task, child->verdict == FAULT_CRASH ? SIGKILL : SIGUSR1);
        patience->ticks_left = GRACE_TICKS;
    }
    return true;
}

static bool await_byte(struct child *child, unsigned passes)
{
    struct patience patience = {{.limits = child->limits,
                                 .trace = child->subject.trace,
                                 .passes = passes,
                                 .waiting_secs = child->job.replay_kind == REPLAY_PACED
                                                     ? (double)child->job.duration_ms / 1e3
                                                     : 0,
                                 .cpu_ns = child->cpu_ns},
                                START_TICKS};
    uint64_t next_tick_ns = clock_now_ns() + TICK_NS;
    for (bool is_open = true;;) {
        struct pollfd fds[] = {{.fd = is_open ? child->socket : -1, .events = POLLIN},
                               {.fd = child->output_fd, .events = POLLIN}};
        poll(fds, 2, is_open ? WATCH_TICK_MS : 1);
        if (fds[1].revents)
            take_output(child);
        if (fds[0].revents && (is_open = receive(child)) && !child->verdict)
            return true;
        /* The socket closes a moment before a wrapper passes on the worker's exit status. */
        if (!fds[0].revents && has_ended(child))
            return false;
        if (clock_now_ns() >= next_tick_ns) {
            next_tick_ns = clock_now_ns() + TICK_NS;
            if (!tick(child, &patience))
                return false;
        }
    }
}

static void start_process(struct child *child)
{
    int output[2];
    require(pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0,
            "cannot start a worker");
    child->output_fd = output[0];
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    launch(child, argv, output[1]);
    close(output[1]);
    if (await_byte(child, 1))
        return;
    reap(child);
    trouble_exit_if_unstarted(child);
}

static void close_process(struct child *child)
{
    reap(child);
    launch_release(child);
    if (child->output_fd >= 0)
        close(child->output_fd);
}

static void set_subject(struct child *child, struct subject subject, const struct job *job)
{
    const struct trace *trace = subject.trace;
    child->subject = subject;
    child->job = *job;
    if (subject.plugin->trust != TRUST_FULL)
        child->memory_limit =
            GIB + 4 * MIN(trace->peak_bytes, GIB) + 64 * (uint64_t)trace->op_count;
}

struct child *child_start(struct subject subject, const struct job *job, struct time_limits limits)
{
    struct child *child = g_new(struct child, 1);
    *child = (struct child){.limits = limits, .output = g_string_new(NULL), .output_cap = 1024};
    set_subject(child, subject, job);
    start_process(child);
    return child;
}

static void send_byte(const struct child *child, enum command command)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct msghdr message = {
        .msg_iov = &(struct iovec){&(unsigned char){(unsigned char)command}, 1}, .msg_iovlen = 1};
    if (command == COMMAND_NEXT || command == COMMAND_RENEW) {
        message.msg_control = control;
        message.msg_controllen = sizeof control;
        struct cmsghdr *header = CMSG_FIRSTHDR(&message);
        *header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &child->subject.trace->fd, sizeof(int));
    }
    sendmsg(child->socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static bool send_command(struct child *child, enum command command)
{
    /* A timed pass that strays from the checked one is made again. */
    unsigned passes =
        2 + (command == COMMAND_TIME ? MIN(child->mailbox->timed_passes, MAX_PASSES) : 0);
    child->command = command;
    if (!child->spawned)
        return false;
    send_byte(child, command);
    if (!await_byte(child, passes) || child->mailbox->fault.kind != FAULT_NONE) {
        reap(child);
        return false;
    }
    read_cpu_time(child);
    if (command == COMMAND_CHECK)
        take_output(child);
    return true;
}

static void restart(struct child *child)
{
    const struct mailbox *old = child->mailbox;
    uint32_t warm_passes = old->warm_passes, timed_passes = old->timed_passes;
    uint64_t placement = old->placement;
    close_process(child);
    g_string_truncate(child->output, 0);
    child->cpu_ns = child->output_dropped = 0;
    child->verdict = FAULT_NONE;
    child->is_reused = false;
    start_process(child);
    child->mailbox->warm_passes = warm_passes;
    child->mailbox->timed_passes = timed_passes;
    child->mailbox->placement = placement;
}

/* Only what happens in a fresh worker, and by no one else's hand, is held against an allocator. */
bool child_run(struct child *child, enum command command)
{
    if (send_command(child, command))
        return true;
    if (child->is_reused || trouble_was_killed(child)) {
        restart(child);
        if (send_command(child, command))
            return true;
    }
    trouble_exit_if_ended(child);
    return false;
}

/* A sandbox's limit on memory was set for the first trace, and cannot be raised. */
static bool fits_margin(const struct job *job)
{
    return job->spare_bytes + trace_file_bytes(job->op_count, job->cue_count) <
           JOB_MARGIN_BYTES + JOB_MARGIN_BYTES / 4;
}

bool child_reuse(struct child *child, struct subject subject, const struct job *job)
{
    struct mailbox *mailbox = child->mailbox;
    if (!subject.plugin->interface->has_simulated_heap || child->command != COMMAND_TIME ||
        mailbox->stray_heap_bytes || job->heap_limit != child->job.heap_limit ||
        (job->spare_bytes && !fits_margin(job)))
        return false;
    set_subject(child, subject, job);
    mailbox->job = *job;
    mailbox->progress = (struct progress){.op = NO_OP};
    child->is_reused = true;
    return send_command(child, COMMAND_NEXT);
}

/* A worker that has been taken over could pass on what it saw of a hidden trace. */
bool child_renew(struct child *child, struct subject subject, const struct job *job)
{
    uint64_t room = job_address_bytes(&child->job, child->job.heap_limit);
    if (!child->spawned || subject.plugin != child->subject.plugin ||
        child->subject.trace->is_hidden || !job->spare_bytes || !job->heap_limit ||
        job->heap_limit > room / 2 || job_address_bytes(job, job->heap_limit) != room)
        return false;
    set_subject(child, subject, job);
    memset(child->mailbox, 0, sizeof *child->mailbox);
    child->mailbox->job = *job;
    child->mailbox->progress.op = NO_OP;
    return send_command(child, COMMAND_RENEW);
}

void child_free(struct child *child)
{
    close_process(child);
    g_string_free(child->output, TRUE);
    g_free(child);
}
