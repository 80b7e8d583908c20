#include "try/task.h"
#include "util/clock.h"
#include "util/error.h"
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static sigset_t heard, users_mask;
static int interruption;

void tasks_begin(void)
{
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGINT);
    sigaddset(&heard, SIGTERM);
    if (hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&heard, SIGHUP);
    sigset_t blocked = heard;
    sigaddset(&blocked, KEEPER_END_SERVER);
    sigprocmask(SIG_BLOCK, &blocked, &users_mask);
}

/* Returns whether it was a signal to stop. */
static bool hear(uint64_t ns)
{
    struct timespec wait = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    int number = sigtimedwait(&heard, NULL, &wait);
    if (number <= 0 || number == SIGCHLD)
        return false;
    interruption = number;
    return true;
}

bool tasks_are_interrupted(void) { return interruption || hear(0); }

int tasks_end(void)
{
    while (hear(0))
        continue;
    sigprocmask(SIG_SETMASK, &users_mask, NULL);
    return interruption;
}

struct task *task_start(const struct order *order)
{
    struct task *task = g_new0(struct task, 1);
    task->account = mmap(NULL, sizeof *task->account, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t parent = getpid();
    require(task->account != MAP_FAILED && (task->keeper = fork()) >= 0,
            "cannot start the command");
    if (!task->keeper)
        keeper_live(order, task->account, parent, &users_mask);
    return task;
}

static bool is_done(struct task *task, int options)
{
    int status = 0;
    if (task->keeper && waitpid(task->keeper, &status, options) == task->keeper) {
        task->keeper = 0;
        task->was_lost = status && task->account->start == BEGUN;
    }
    return !task->keeper;
}

bool task_wait(struct task *task, struct task *other, uint64_t deadline_ns)
{
    while (!is_done(task, WNOHANG) && !(other && is_done(other, WNOHANG))) {
        uint64_t now_ns = clock_now_ns();
        if (now_ns >= deadline_ns || interruption || hear(deadline_ns - now_ns))
            return false;
    }
    return true;
}

void task_kill(struct task *task)
{
    if (task->keeper)
        kill(task->keeper, SIGTERM);
    is_done(task, 0);
}

void task_end_server(struct task *task)
{
    if (task->keeper)
        kill(task->keeper, KEEPER_END_SERVER);
    task_wait(task, NULL, UINT64_MAX);
    task_kill(task);
}

void task_free(struct task *task)
{
    task_kill(task);
    munmap(task->account, sizeof *task->account);
    g_free(task);
}
