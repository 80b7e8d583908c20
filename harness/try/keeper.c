#include "try/keeper.h"
#include "util/clock.h"
#include "util/shortage.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define GRACE_NS UINT64_C(10000000000) /* for a server to end, and again for the kill to work */
enum { EVENTS_A_TURN = 64, KILL_TICK_NS = 5000000 };

struct keeper {
    const struct order *order;
    struct account *account;
    struct tracer tracer;
    pid_t top;
    int output, signals;
    size_t output_bytes;
    enum { RUNNING, ENDING, KILLING } phase;
    uint64_t deadline_ns; /* of the last two */
};

static _Noreturn void give_up(struct account *account, unsigned step, int number)
{
    account->start = step;
    account->start_errno = number;
    _exit(127);
}

/* Output is thrown away into /dev/zero, since grep and others skip their work for /dev/null. */
static _Noreturn void become_command(const struct keeper *keeper, int output, int go,
                                     const sigset_t *mask)
{
    const struct order *order = keeper->order;
    setpgid(0, 0);
    dup2(order->input < 0 ? open("/dev/null", O_RDONLY | O_CLOEXEC) : order->input, STDIN_FILENO);
    dup2(order->keeps_stdout ? output : open("/dev/zero", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (chdir(order->folder) != 0)
        give_up(keeper->account, NOT_ENTERED, errno);
    char word = 0;
    if (read(go, &word, 1) != 1)
        _exit(127);
    int number = order->is_traced ? tracer_submit() : 0;
    if (number)
        give_up(keeper->account, NOT_TRACED, number);
    shortage_restore_limits();
    sigprocmask(SIG_SETMASK, mask, NULL);
    keeper->account->start_ns = clock_now_ns();
    execvpe(order->argv[0], order->argv, order->environment);
    give_up(keeper->account, NOT_STARTED, errno);
}

static void start_command(struct keeper *keeper, const sigset_t *mask)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, KEEPER_END_SERVER);
    int output[2], go[2];
    if ((keeper->signals = signalfd(-1, &heard, SFD_CLOEXEC | SFD_NONBLOCK)) < 0 ||
        pipe2(output, O_CLOEXEC) != 0 || pipe2(go, O_CLOEXEC) != 0 || (keeper->top = fork()) < 0)
        give_up(keeper->account, NOT_FORKED, errno);
    close(go[keeper->top == 0]);
    if (keeper->top == 0)
        become_command(keeper, output[1], go[0], mask);
    keeper->output = output[0]; /* our copy of the other end keeps it from ever closing */
    fcntl(keeper->output, F_SETFL, O_NONBLOCK);
    if (keeper->order->is_traced &&
        !tracer_begin(&keeper->tracer, keeper->top, keeper->order->expectation,
                      &keeper->account->trace))
        give_up(keeper->account, NOT_TRACED, errno);
    if (write(go[1], "", 1) != 1)
        close(go[1]);
}

static void take_output(struct keeper *keeper)
{
    char *kept = keeper->account->output, chunk[1 << 16];
    ssize_t length = read(keeper->output, chunk, sizeof chunk);
    if (length <= 0)
        return;
    size_t room = sizeof keeper->account->output - 1, fresh = MIN((size_t)length, room);
    size_t old = MIN(keeper->output_bytes, room - fresh);
    memmove(kept, kept + keeper->output_bytes - old, old);
    for (size_t i = 0; i < fresh; i++) {
        char byte = chunk[(size_t)length - fresh + i];
        kept[old + i] = (char)(byte ? byte : ' ');
    }
    keeper->output_bytes = old + fresh;
}

static void end_run(struct keeper *keeper, unsigned phase)
{
    if (keeper->phase == RUNNING) {
        keeper->account->end_ns = clock_now_ns();
        if (keeper->order->is_traced)
            memory_close(keeper->tracer.memory);
    }
    if (phase <= keeper->phase)
        return;
    keeper->phase = phase;
    keeper->deadline_ns = clock_now_ns() + GRACE_NS;
    if (phase == ENDING)
        proc_signal_descendants(SIGTERM);
}

static void on_top_end(struct keeper *keeper, int status)
{
    keeper->account->wait_status = status;
    if (keeper->phase == RUNNING && (status || !keeper->order->is_server)) {
        keeper->account->ended_by_itself = true;
        end_run(keeper, KILLING);
    }
}

/* Returns what waitpid last did: -1 once no process is left, and 0 if there is no more news. */
static pid_t take_events(struct keeper *keeper)
{
    pid_t thread = 1;
    for (int i = 0, status = 0;
         i < EVENTS_A_TURN && (thread = waitpid(-1, &status, WNOHANG | __WALL)) > 0; i++) {
        if (keeper->order->is_traced)
            tracer_handle(&keeper->tracer, thread, status);
        if (thread == keeper->top && !WIFSTOPPED(status))
            on_top_end(keeper, status);
    }
    return thread;
}

/* A timed run is left alone: its keeper sleeps until something happens. */
static void wait_for_news(struct keeper *keeper, bool is_pressed)
{
    struct pollfd sources[] = {{keeper->signals, POLLIN, 0}, {keeper->output, POLLIN, 0}};
    struct timespec tick = {0, is_pressed                 ? 0
                               : keeper->phase == RUNNING ? MEMORY_TICK_NS
                                                          : KILL_TICK_NS};
    ppoll(sources, 2,
          is_pressed || keeper->order->is_traced || keeper->phase != RUNNING ? &tick : NULL, NULL);
    if (sources[1].revents)
        take_output(keeper);
    struct signalfd_siginfo news;
    if (sources[0].revents && read(keeper->signals, &news, sizeof news) > 0 &&
        news.ssi_signo != SIGCHLD)
        end_run(keeper, news.ssi_signo == SIGTERM ? KILLING : ENDING);
}

static void keep(struct keeper *keeper)
{
    struct account *account = keeper->account;
    for (pid_t latest = 0; (latest = take_events(keeper)) >= 0; wait_for_news(keeper, latest > 0)) {
        if (keeper->order->is_traced)
            memory_tick(keeper->tracer.memory);
        if (keeper->phase != RUNNING && clock_now_ns() > keeper->deadline_ns) {
            if (keeper->phase == KILLING)
                return; /* what is left belongs to another user */
            end_run(keeper, KILLING);
        }
        unsigned killed =
            keeper->phase == KILLING && !latest ? proc_signal_descendants(SIGKILL) : 0;
        account->leftovers = MAX(account->leftovers, killed);
    }
    account->ended_by_itself |= keeper->phase == RUNNING;
    end_run(keeper, KILLING);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

_Noreturn void keeper_live(const struct order *order, struct account *account, pid_t parent,
                           const sigset_t *mask)
{
    setsid(); /* Ctrl-C is for `bench` alone */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(1);
    struct keeper keeper = {.order = order, .account = account};
    start_command(&keeper, mask);
    keep(&keeper);
    take_output(&keeper);
    struct rusage used = {0};
    getrusage(RUSAGE_CHILDREN, &used);
    account->cpu_ns = nanoseconds(used.ru_utime) + nanoseconds(used.ru_stime);
    _exit(0);
}
