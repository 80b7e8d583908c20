#include "try/tracer.h"
#include "try/preload/counter.h"
#include "util/files.h"
#include <errno.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

bool tracer_begin(struct tracer *tracer, pid_t child, const struct expectation *expectation,
                  struct tracer_account *account)
{
    *tracer = (struct tracer){account, memory_new(&account->memory),
                              expectation ? service_new(expectation, &account->service) : NULL};
    long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                   PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESECCOMP |
                   PTRACE_O_EXITKILL;
    return ptrace(PTRACE_SEIZE, child, NULL, (void *)options) == 0;
}

int tracer_submit(void)
{
    static const int calls[] = {SCMP_SYS(munmap),  SCMP_SYS(mremap), SCMP_SYS(madvise),
                                SCMP_SYS(brk),     SCMP_SYS(shmdt),  SCMP_SYS(execve),
                                SCMP_SYS(execveat)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter)
        return ENOMEM;
    int result = seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    for (size_t i = 0; i < G_N_ELEMENTS(calls) && !result; i++)
        result = seccomp_rule_add(filter, SCMP_ACT_TRACE(0), calls[i], 0);
    if (!result) /* a fixed mapping replaces what was there */
        result = seccomp_rule_add(filter, SCMP_ACT_TRACE(0), SCMP_SYS(mmap), 1,
                                  SCMP_A3(SCMP_CMP_MASKED_EQ, MAP_FIXED, MAP_FIXED));
    return -(result ? result : seccomp_load(filter));
}

static int message_of(pid_t thread)
{
    unsigned long message = 0;
    ptrace(PTRACE_GETEVENTMSG, thread, NULL, &message);
    return (int)message;
}

static void on_call(struct tracer *tracer, pid_t thread)
{
    struct __ptrace_syscall_info call = {0};
    ptrace(PTRACE_GET_SYSCALL_INFO, thread, (void *)sizeof call, &call);
    int number = (int)call.seccomp.nr;
    if (number == SCMP_SYS(madvise) && (int)call.seccomp.args[2] == COUNTER_ADVICE) {
        tracer->account->malloc_bytes += call.seccomp.args[1];
        return;
    }
    struct vitals vitals = proc_vitals(thread);
    memory_before_release(tracer->memory, vitals);
    bool is_exec = number == SCMP_SYS(execve) || number == SCMP_SYS(execveat);
    if (tracer->service)
        (is_exec ? service_before_exec : service_before_release)(tracer->service, vitals);
}

static void on_fork(struct tracer *tracer, pid_t thread)
{
    pid_t child = message_of(thread);
    memory_fork(tracer->memory, child);
    if (tracer->service)
        service_fork(tracer->service, proc_vitals(thread).process, child);
}

static void on_exec(struct tracer *tracer, pid_t process)
{
    memory_exec(tracer->memory, process);
    if (tracer->service)
        service_exec(tracer->service, process);
}

static bool is_crash(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGABRT || number == SIGILL ||
           number == SIGFPE || number == SIGTRAP;
}

static void on_end(struct tracer *tracer, pid_t thread)
{
    TEXT_SCOPE;
    struct tracer_account *account = tracer->account;
    int status = message_of(thread);
    if (WIFSIGNALED(status) && is_crash(WTERMSIG(status)) && !account->crash_signal) {
        account->crash_signal = WTERMSIG(status);
        g_strlcpy(account->crashed, path_base(path_absolute(text_format("/proc/%d/exe", thread))),
                  sizeof account->crashed);
    }
    struct vitals vitals = proc_vitals(thread);
    memory_before_exit(tracer->memory, vitals);
    if (tracer->service)
        service_before_exit(tracer->service, vitals);
}

void tracer_handle(struct tracer *tracer, pid_t thread, int status)
{
    if (!WIFSTOPPED(status)) {
        memory_forget(tracer->memory, thread);
        return;
    }
    int event = status >> 16;
    long number = WSTOPSIG(status);
    if (event == PTRACE_EVENT_SECCOMP)
        on_call(tracer, thread);
    else if (event == PTRACE_EVENT_FORK)
        on_fork(tracer, thread);
    else if (event == PTRACE_EVENT_CLONE)
        tracer->account->has_threads = true;
    else if (event == PTRACE_EVENT_EXEC)
        on_exec(tracer, thread);
    else if (event == PTRACE_EVENT_EXIT)
        on_end(tracer, thread);
    bool is_suspended = event == PTRACE_EVENT_STOP && number != SIGTRAP;
    ptrace(is_suspended ? PTRACE_LISTEN : PTRACE_CONT, thread, NULL, (void *)(event ? 0 : number));
}
