#include "measure/worker.h"
#include "plugin/sandbox.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 50, TICK_NS = TICK_MS * 1000000 };

#define GIB (UINT64_C(1) << 30)

/* A sandbox takes its filter from the descriptor after the worker's own. */
enum { FD_FILTER = FD_COUNT, FD_SLOTS };

/* glibc puts a large block this far into its pages, at both word sizes. */
enum { MALLOC_OFFSET = 16 };

struct job worker_job(const struct plan *plan, const struct plugin *plugin,
                      const struct trace *trace)
{
    const struct edition *edition = &plan->edition;
    struct job job = {.op_count = trace->op_count,
                      .slot_count = trace->slot_count,
                      .interface = plugin->interface,
                      .alignment = (uint32_t)edition->scoring.alignment,
                      .init_returns_bool = plugin->init_returns_bool,
                      .sbrk_takes_int = plugin->sbrk_takes_int,
                      .checker = plugin->checker,
                      .check_every = plan->check_every,
                      .touch = plan->settings.touch,
                      .walk_op = NO_OP,
                      .watch_origin = NO_OP,
                      .heap_offset = edition->heap_from_malloc ? MALLOC_OFFSET : 0,
                      .small_pages = plugin->interface == INTERFACE_LIBC,
                      .heap_address = edition->heap_address,
                      .heap_limit = plan_heap_limit(plan, trace)};
    if (plugin->origin == ORIGIN_BUNDLED || plugin->interface == INTERFACE_LIBC)
        job.alignment = BUNDLED_ALIGNMENT;
    if (plugin->is_confined) /* the checker's tables, and a margin */
        job.spare_bytes =
            64 * (uint64_t)trace->slot_count + MIN(trace->peak_bytes / 8, 4 * GIB) + GIB / 4;
    if (plugin->checker != CHECKER_NONE)
        g_strlcpy(job.checker_name, plugin->checker_name, sizeof job.checker_name);
    if (plugin->library)
        g_strlcpy(job.library, plugin->library, sizeof job.library);
    return job;
}

static void require(bool succeeded)
{
    if (!succeeded)
        fatal("cannot start a worker", g_strerror(errno));
}

static int create_mailbox(struct worker *worker)
{
    size_t steps = worker->job.walk_op == NO_OP ? 0 : worker->job.op_count;
    worker->mailbox_bytes = sizeof(struct mailbox) + steps * sizeof(struct step_note);
    int fd = memfd_create("mailbox", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    require(fd >= 0 && ftruncate(fd, (off_t)worker->mailbox_bytes) == 0 &&
            fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0);
    worker->mailbox = mmap(NULL, worker->mailbox_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    require(worker->mailbox != MAP_FAILED);
    worker->mailbox->job = worker->job;
    worker->mailbox->progress.op = NO_OP;
    return fd;
}

/* The child's descriptor i is fds[i]. GLib's spawn loses one whose number is also a target. */
static pid_t spawn_with_fds(GPtrArray *argv, char **environment, int fds[FD_SLOTS],
                            bool has_terminal)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!has_terminal)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 0; i < FD_SLOTS; i++)
        if (fds[i] >= 0) {
            require((fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, FD_SLOTS)) >= 0);
            posix_spawn_file_actions_adddup2(&actions, fds[i], i);
        }
    pid_t child = 0;
    errno = posix_spawnp(&child, argv->pdata[0], &actions, NULL, (char **)argv->pdata, environment);
    require(errno == 0);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < FD_SLOTS; i++)
        if (fds[i] >= 0)
            close(fds[i]);
    return child;
}

/* `argv` is whatever wraps the worker. Without `output_fd` it keeps our terminal. */
static void spawn(struct worker *worker, const struct plugin *plugin, const struct trace *trace,
                  GPtrArray *argv, int output_fd)
{
    int sockets[2];
    require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
            setsockopt(sockets[0], SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0);
    worker->socket = sockets[0];
    int mailbox_fd = create_mailbox(worker);
    const char *program = path_in_lib(text_format("worker%d", plugin->bits));
    int filter_fd = -1;
    if (plugin->is_confined)
        filter_fd =
            sandbox_wrap_worker(argv, (const char *[]){program, plugin->library, NULL}, FD_FILTER);
    list_add(argv, program);
    g_ptr_array_add(argv, NULL);
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    if (plugin->preload && output_fd >= 0)
        environment = g_environ_setenv(environment, "LD_PRELOAD", plugin->preload, TRUE);

    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* inherited; a worker that wants them clears it */
    int fds[FD_SLOTS] = {-1, output_fd, output_fd, sockets[1], mailbox_fd, trace->fd, filter_fd};
    worker->child = spawn_with_fds(argv, environment, fds, output_fd < 0);
    close(sockets[1]);
    close(mailbox_fd);
    if (filter_fd >= 0)
        close(filter_fd);
}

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
    require(pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0);
    worker->output_fd = output[0];
    worker->output_cap = 1024;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    spawn(worker, plugin, trace, argv, output[1]);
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
    spawn(&worker, plugin, trace, debugger, -1);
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
