#include "measure/worker.h"
#include "measure/launch.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/text.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 50, TICK_NS = TICK_MS * 1000000 };
#define GIB (UINT64_C(1) << 30)

static bool take_output(struct worker *worker)
{
    char buffer[1 << 16];
    ssize_t length = read(worker->output_fd, buffer, sizeof buffer);
    if (length == 0) {
        close(worker->output_fd);
        worker->output_fd = -1;
    }
    if (length <= 0)
        return false;
    g_string_append_len(worker->output, buffer, length);
    if (worker->output->len > worker->output_cap) {
        size_t excess = worker->output->len - worker->output_cap;
        g_string_erase(worker->output, (gssize)(worker->output_cap / 2), (gssize)excess);
        worker->output_dropped += excess;
    }
    return true;
}

static void read_cpu_time(struct worker *worker)
{
    clockid_t clock = 0;
    if (worker->pid && clock_getcpuclockid(worker->pid, &clock) == 0) {
        uint64_t cpu_ns = clock_read_ns(clock);
        worker->cpu_ns = MAX(worker->cpu_ns, cpu_ns);
    }
}

static bool has_ended(const struct worker *worker)
{
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)worker->child, &ended, WEXITED | WNOHANG | WNOWAIT) || ended.si_pid;
}

/* A sandbox is left to collect its worker, and passes on a death by signal as 128 + the signal. */
static void reap(struct worker *worker)
{
    if (!worker->child)
        return;
    read_cpu_time(worker);
    bool is_wrapped = worker->pid && worker->pid != worker->child;
    if (!has_ended(worker))
        kill(is_wrapped ? worker->pid : worker->child, SIGKILL);
    if (!is_wrapped)
        kill(-worker->child, SIGKILL);
    int *status = &worker->wait_status;
    waitpid(worker->child, status, 0);
    if (is_wrapped && WIFEXITED(*status) && WEXITSTATUS(*status) > 128)
        *status = W_EXITCODE(0, WEXITSTATUS(*status) - 128);
    worker->child = worker->pid = 0;
    for (int reads = 0; reads < 32 && take_output(worker); reads++)
        ;
}

/* The worker's greeting carries its process id, as this namespace knows it. */
static bool receive(struct worker *worker)
{
    char byte = 0;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    if (recvmsg(worker->socket, &message, MSG_CMSG_CLOEXEC) != 1)
        return false;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (!worker->pid && header && header->cmsg_type == SCM_CREDENTIALS)
        worker->pid = ((const struct ucred *)CMSG_DATA(header))->pid;
    return true;
}

/* An address limit cannot do this where the heap is a terabyte of untouched pages. */
static bool is_over_memory(const struct worker *worker)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/statm", worker->pid), *text = NULL;
    if (!worker->memory_limit || !g_file_get_contents(path, &text, NULL, NULL))
        return false;
    uint64_t resident_pages = g_ascii_strtoull(text + strcspn(text, " "), NULL, 10);
    return resident_pages * (uint64_t)getpagesize() > worker->memory_limit;
}

struct watch {
    struct progress seen;
    uint64_t next_tick_ns, still_ns, total_ns, grace_ns;
};

/* Counts ticks, not the clock, so that being suspended is no hang. Returns false to give up. */
static bool tick(struct worker *worker, struct watch *watch)
{
    struct progress now = worker->mailbox->progress;
    watch->still_ns = memcmp(&now, &watch->seen, sizeof now) ? 0 : watch->still_ns + TICK_NS;
    watch->total_ns += TICK_NS;
    watch->seen = now;
    read_cpu_time(worker);
    if (worker->verdict)
        return (watch->grace_ns += TICK_NS) < 10 * (uint64_t)TICK_NS;
    if (!worker->pid)
        return watch->total_ns < 600 * (uint64_t)TICK_NS;
    /* An allocator that sleeps uses no CPU time, so the wall clock has a limit too. A request that
     * is stuck gets its full time, to tell a hang from a timeout. */
    bool is_late = worker->cpu_ns > worker->cpu_limit_ns ||
                   watch->total_ns > 4 * worker->cpu_limit_ns + worker->hang_ns;
    if (is_over_memory(worker))
        worker->verdict = FAULT_CRASH;
    else if (watch->still_ns >= worker->hang_ns)
        worker->verdict = FAULT_HANG;
    else if (is_late && !watch->still_ns)
        worker->verdict = FAULT_TIMEOUT;
    if (worker->verdict) /* on SIGUSR1 it notes where it is, and exits */
        kill(worker->pid, worker->verdict == FAULT_CRASH ? SIGKILL : SIGUSR1);
    return true;
}

static bool await_byte(struct worker *worker)
{
    struct watch watch = {.next_tick_ns = clock_now_ns() + TICK_NS};
    for (bool is_open = true;;) {
        struct pollfd fds[] = {{.fd = is_open ? worker->socket : -1, .events = POLLIN},
                               {.fd = worker->output_fd, .events = POLLIN}};
        poll(fds, 2, is_open ? TICK_MS : 1);
        if (fds[1].revents)
            take_output(worker);
        if (fds[0].revents && (is_open = receive(worker)) && !worker->verdict)
            return true;
        /* The socket closes a moment before a wrapper passes on the worker's exit status. */
        if (!fds[0].revents && has_ended(worker))
            return false;
        if (clock_now_ns() >= watch.next_tick_ns) {
            watch.next_tick_ns = clock_now_ns() + TICK_NS;
            if (!tick(worker, &watch))
                return false;
        }
    }
}

struct worker *worker_start(const struct plan *plan, const struct plugin *plugin,
                            const struct trace *trace, const struct job *job)
{
    struct worker *worker = g_new0(struct worker, 1);
    worker->job = *job;
    worker->output = g_string_new(NULL);
    worker->cpu_limit_ns = (uint64_t)(plan->settings.timeout * 1e9);
    worker->hang_ns = (uint64_t)(plan->hang_secs * 1e9);
    if (plugin->is_confined)
        worker->memory_limit =
            GIB + 4 * MIN(trace->peak_bytes, GIB) + 64 * (uint64_t)trace->op_count;
    int output[2];
    if (pipe2(output, O_CLOEXEC) != 0 || fcntl(output[0], F_SETFL, O_NONBLOCK) != 0)
        fatal("cannot start a worker", g_strerror(errno));
    worker->output_fd = output[0];
    worker->output_cap = 1024;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    launch(worker, plugin, trace, argv, output[1]);
    close(output[1]);
    if (await_byte(worker))
        return worker;
    reap(worker);
    /* Only a preloaded allocator has run yet. */
    if (!plugin->preload || *worker->mailbox->failure)
        fatal("a worker did not start", *worker->mailbox->failure
                                            ? worker_text(worker->mailbox->failure)
                                            : g_strchomp(worker->output->str));
    return worker;
}

bool worker_run(struct worker *worker, enum command command)
{
    if (!worker->child)
        return false;
    send(worker->socket, &(unsigned char){(unsigned char)command}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (!await_byte(worker) || worker->mailbox->fault.kind != FAULT_NONE) {
        reap(worker);
        return false;
    }
    read_cpu_time(worker);
    if (command == COMMAND_CHECK)
        take_output(worker);
    return true;
}

static void release(struct worker *worker)
{
    close(worker->socket);
    munmap(worker->mailbox, worker->mailbox_bytes);
}

void worker_debug(const struct plugin *plugin, const struct trace *trace, const struct job *job,
                  GPtrArray *debugger)
{
    struct worker worker = {.job = *job};
    launch(&worker, plugin, trace, debugger, -1);
    send(worker.socket, &(unsigned char){COMMAND_CHECK}, 1, MSG_NOSIGNAL);
    shutdown(worker.socket, SHUT_WR);
    signal(SIGINT, SIG_IGN); /* it is the debugger's */
    waitpid(worker.child, NULL, 0);
    release(&worker);
}

void worker_free(struct worker *worker)
{
    if (!worker)
        return;
    reap(worker);
    release(worker);
    if (worker->output_fd >= 0)
        close(worker->output_fd);
    g_string_free(worker->output, TRUE);
    g_free(worker);
}
