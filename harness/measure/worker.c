#include "measure/worker.h"
#include "measure/launch.h"
#include "measure/machine.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/shortage.h"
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

enum { TICK_NS = WATCH_TICK_MS * 1000000, START_TICKS = 600, GRACE_TICKS = 20 };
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

struct patience {
    struct watch watch;
    unsigned ticks_left; /* for it to start, or to end after our verdict */
};

/* Returns false to give up. */
static bool tick(struct worker *worker, struct patience *patience)
{
    read_cpu_time(worker);
    if (worker->verdict || !worker->pid)
        return --patience->ticks_left > 0;
    worker->verdict =
        is_over_memory(worker)
            ? FAULT_CRASH
            : watch_tick(&patience->watch, worker->pid, worker->cpu_ns, worker->mailbox->progress);
    if (worker->verdict) { /* on SIGUSR1 it notes where it is, and exits */
        kill(worker->pid, worker->verdict == FAULT_CRASH ? SIGKILL : SIGUSR1);
        patience->ticks_left = GRACE_TICKS;
    }
    return true;
}

static bool await_byte(struct worker *worker, unsigned passes)
{
    struct patience patience = {{.limits = worker->limits,
                                 .trace = worker->trace,
                                 .passes = passes,
                                 .cpu_ns = worker->cpu_ns},
                                START_TICKS};
    uint64_t next_tick_ns = clock_now_ns() + TICK_NS;
    for (bool is_open = true;;) {
        struct pollfd fds[] = {{.fd = is_open ? worker->socket : -1, .events = POLLIN},
                               {.fd = worker->output_fd, .events = POLLIN}};
        poll(fds, 2, is_open ? WATCH_TICK_MS : 1);
        if (fds[1].revents)
            take_output(worker);
        if (fds[0].revents && (is_open = receive(worker)) && !worker->verdict)
            return true;
        /* The socket closes a moment before a wrapper passes on the worker's exit status. */
        if (!fds[0].revents && has_ended(worker))
            return false;
        if (clock_now_ns() >= next_tick_ns) {
            next_tick_ns = clock_now_ns() + TICK_NS;
            if (!tick(worker, &patience))
                return false;
        }
    }
}

static const char *failure_of(const struct worker *worker)
{
    const struct mailbox *mailbox = worker->mailbox;
    return text_format("%s: %s", worker_text(mailbox->failure),
                       shortage_explain((int)(mailbox->failure_errno % 4096), NULL));
}

static void exit_on_shortage_in(const char *complaint)
{
    int number = shortage_named_in(complaint, g_get_tmp_dir());
    if (number)
        fatal("a worker cannot load what it needs", shortage_explain(number, NULL));
}

static void start_process(struct worker *worker)
{
    int output[2];
    require(pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0,
            "cannot start a worker");
    worker->output_fd = output[0];
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    launch(worker, worker->plugin, worker->trace, argv, output[1]);
    close(output[1]);
    if (await_byte(worker, 1))
        return;
    reap(worker);
    if (*worker->mailbox->failure)
        fatal("a worker did not start", failure_of(worker));
    exit_on_shortage_in(g_strchomp(worker->output->str));
    if (!worker->plugin->preload) /* the only kind of allocator that has run yet */
        fatal("a worker did not start", worker->output->str);
}

struct worker *worker_start(const struct plan *plan, const struct plugin *plugin,
                            const struct trace *trace, const struct job *job)
{
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){.job = *job,
                              .plugin = plugin,
                              .trace = trace,
                              .output = g_string_new(NULL),
                              .output_cap = 1024,
                              .limits = {plan->settings.timeout, plan->hang_secs}};
    if (plugin->is_confined)
        worker->memory_limit =
            GIB + 4 * MIN(trace->peak_bytes, GIB) + 64 * (uint64_t)trace->op_count;
    start_process(worker);
    return worker;
}

static bool send_command(struct worker *worker, enum command command)
{
    /* A timed pass that strays from the checked one is made again. */
    unsigned passes = 2 + (command == COMMAND_TIME ? worker->mailbox->timed_passes : 0);
    worker->command = command;
    send(worker->socket, &(unsigned char){(unsigned char)command}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (!await_byte(worker, passes) || worker->mailbox->fault.kind != FAULT_NONE) {
        reap(worker);
        return false;
    }
    read_cpu_time(worker);
    if (command == COMMAND_CHECK)
        take_output(worker);
    return true;
}

/* By a signal that no bug raises: the kernel's when memory runs out, or a person's. */
static bool was_killed(const struct worker *worker)
{
    int signal = WIFSIGNALED(worker->wait_status) ? WTERMSIG(worker->wait_status) : 0;
    return !worker->verdict && (signal == SIGKILL || signal == SIGTERM || signal == SIGINT ||
                                signal == SIGHUP || signal == SIGXCPU);
}

static void restart(struct worker *worker)
{
    struct mailbox *old = worker->mailbox;
    close(worker->socket);
    if (worker->output_fd >= 0)
        close(worker->output_fd);
    g_string_truncate(worker->output, 0);
    worker->cpu_ns = worker->output_dropped = 0;
    start_process(worker);
    worker->mailbox->warm_passes = old->warm_passes;
    worker->mailbox->timed_passes = old->timed_passes;
    worker->mailbox->placement = old->placement;
    munmap(old, worker->mailbox_bytes);
}

/* A submission can write what it likes in its mailbox, and must not be able to stop the class. So
 * what it says counts only beside something that we see ourselves. */
static void exit_on_machine_trouble(const struct worker *worker)
{
    const struct mailbox *mailbox = worker->mailbox;
    const char *library = worker->job.path, *name = worker->plugin->name;
    uint64_t wanted = worker->job.heap_limit ? worker->job.heap_limit : UINT32_MAX / 4;
    if (*mailbox->failure && !worker->plugin->is_confined)
        fatal(text_format("cannot run %s on %s", name, worker->trace->name), failure_of(worker));
    if (mailbox->fault.kind == FAULT_BUILD && *library == '/' && !path_is_file(library))
        fatal(library, "it was deleted during the run; run it again");
    if (mailbox->fault.kind == FAULT_BUILD)
        exit_on_shortage_in(worker_text(mailbox->fault.text));
    if (mailbox->heap.refused > 0 && mailbox->heap.limit < wanted &&
        shortage_is_likely(ENOMEM, "."))
        fatal("cannot give the allocator its whole heap", shortage_explain(ENOMEM, NULL));
    if (was_killed(worker) && machine_available_bytes() / 2 < worker->trace->peak_bytes + GIB / 16)
        fatal(text_format("%s was killed twice on %s", name, worker->trace->name),
              shortage_explain(ENOMEM, NULL));
    if (was_killed(worker) && shortage_is_likely(ETIME, "."))
        fatal(text_format("%s was killed twice on %s", name, worker->trace->name),
              shortage_explain(ETIME, NULL));
}

bool worker_run(struct worker *worker, enum command command)
{
    if (!worker->child)
        return false;
    if (send_command(worker, command))
        return true;
    if (was_killed(worker)) {
        restart(worker);
        if (worker->child && send_command(worker, command))
            return true;
    }
    exit_on_machine_trouble(worker);
    return false;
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
