#include "worker/fault.h"
#include "worker/interface.h"
#include "worker/observe.h"
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

struct mailbox *mailbox;
struct job job;

static struct {
    uintptr_t load_address, start, end;
} code;

void fault_set_code(uintptr_t load_address, uintptr_t start, uintptr_t end)
{
    code.load_address = load_address;
    code.start = start;
    code.end = end;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *depth)
{
    struct fault_note *fault = &mailbox->fault;
    int interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (!interrupted)
        address--; /* a return address belongs to the line after the call */
    if (address >= code.start && address < code.end)
        fault->frames[fault->frame_count++] = address - code.load_address;
    bool enough = fault->frame_count == MAX_FRAMES || ++*(int *)depth > 100;
    return enough ? _URC_END_OF_STACK : _URC_NO_REASON;
}

/* Unwinding and flushing can crash on a wrecked process, so the fault is published first. */
_Noreturn void fault_raise(enum fault_kind kind, const char *text)
{
    if (mailbox->fault.kind == FAULT_NONE) {
        mailbox->fault.kind = kind;
        if (text)
            strncpy(mailbox->fault.text, text, TEXT_BYTES - 1);
        observe_finish();
        int depth = 0;
        _Unwind_Backtrace(note_frame, &depth);
        fflush_unlocked(stdout);
    }
    _exit(EXIT_FAILURE);
}

_Noreturn void fault_give_up(const char *what)
{
    mailbox->failure_errno = (uint64_t)errno;
    strncpy(mailbox->failure, what, TEXT_BYTES - 1);
    _exit(EXIT_FAILURE);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    (void)context;
    if (mailbox->fault.kind == FAULT_NONE) {
        mailbox->fault.value = (uint64_t)signal;
        mailbox->fault.address = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
    }
    fault_raise(FAULT_CRASH, NULL);
}

static void on_process_exit(int status, void *context)
{
    (void)context;
    mailbox->fault.value = (uint8_t)status;
    fault_raise(FAULT_EXIT, NULL);
}

void fault_catch_in_thread(void)
{
    static char stack[1 << 16]; /* endless recursion leaves none of the usual one */
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
}

void fault_catch_all(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGUSR1};
    fault_catch_in_thread();
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &action, NULL);
    on_exit(on_process_exit, NULL);
}

void *harness_map(uint64_t bytes)
{
    /* The kernel counts shared pages apart from the private ones that an allocator uses. */
    int sharing = interface.counts_private_memory ? MAP_SHARED : MAP_PRIVATE;
    void *memory = MAP_FAILED;
    errno = ENOMEM;
    if (bytes < SIZE_MAX / 2)
        memory = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                      sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        fault_give_up("cannot map the worker's tables");
    if (bytes >= 4 << 20 && bytes < 1 << 30)
        madvise(memory, (size_t)bytes, MADV_HUGEPAGE); /* fewer misses in a large table */
    return memory;
}
