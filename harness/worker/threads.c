#include "worker/threads.h"
#include "worker/fault.h"
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STACK_BYTES = 512 << 10 };
enum order { ORDER_WAIT, ORDER_PLAY, ORDER_END };

static struct thread {
    pthread_t handle;
    _Atomic uint32_t order;
    uint32_t task; /* 0 until it has started */
} * threads;

static struct handover (*play_next)(void);
static struct handover last;
static uint32_t live_count;

/* A turn passes some twenty times faster between threads of one core. But an allocator may count
 * the cores as a thread first calls it, so until then each has them all. */
static cpu_set_t all_cores, one_core;
static _Thread_local bool is_settled;

static void choose_core(void)
{
    if (job.thread_count == 1 || sched_getaffinity(0, sizeof all_cores, &all_cores) != 0)
        return;
    uint32_t left = job.core % (uint32_t)CPU_COUNT(&all_cores);
    for (size_t core = 0; !CPU_COUNT(&one_core); core++)
        if (CPU_ISSET(core, &all_cores) && left-- == 0)
            CPU_SET(core, &one_core);
}

void threads_settle(void)
{
    if (!is_settled && job.thread_count > 1)
        sched_setaffinity(0, sizeof one_core, &one_core);
    is_settled = true;
}

static void give(struct thread *thread, enum order order)
{
    mailbox->progress.task = thread->task;
    thread->order = order;
    syscall(SYS_futex, &thread->order, FUTEX_WAKE_PRIVATE, 1);
}

static enum order await(struct thread *self)
{
    while (self->order == ORDER_WAIT)
        syscall(SYS_futex, &self->order, FUTEX_WAIT_PRIVATE, ORDER_WAIT, NULL);
    return atomic_exchange(&self->order, ORDER_WAIT);
}

static void end(struct thread *thread)
{
    mailbox->progress.stage = STAGE_THREAD_END;
    harness_leave();
    give(thread, ORDER_END);
    pthread_join(thread->handle, NULL);
    harness_enter();
    mailbox->progress.stage = STAGE_REQUEST;
    mailbox->progress.task = threads[0].task;
    live_count--;
}

static void *take_turns(void *argument);

static void start(struct thread *thread)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    live_count++;
    harness_leave(); /* it calls the allocator */
    int failure = pthread_create(&thread->handle, &attributes, take_turns, thread);
    if (failure) {
        errno = failure;
        fault_give_up("cannot start as many threads as the trace has");
    }
}

static void *take_turns(void *argument)
{
    struct thread *self = argument;
    harness_enter();
    mailbox->progress.task = self->task = (uint32_t)gettid();
    fault_catch_in_thread();
    if (self != threads)
        sched_setaffinity(0, sizeof all_cores, &all_cores);
    for (;;) {
        last = play_next();
        struct thread *next = &threads[last.kind == HAND_TO_THREAD ? last.thread : 0];
        if (next != self) {
            if (next->task)
                give(next, ORDER_PLAY);
            else
                start(next);
            if (await(self) == ORDER_END)
                return NULL;
        }
        if (last.kind == HAND_BACK)
            return NULL;
        if (last.kind == HAND_END_THREAD && last.thread)
            end(&threads[last.thread]);
    }
}

uint32_t threads_run(struct handover (*play)(void))
{
    threads = harness_map((uint64_t)job.thread_count * sizeof *threads);
    play_next = play;
    choose_core();
    take_turns(&threads[0]);
    if (job.thread_count > 1)
        sched_setaffinity(0, sizeof all_cores, &all_cores);
    return live_count;
}
