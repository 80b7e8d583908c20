/* lock.h - a lock for programs whose other threads seldom allocate. It costs them one atomic
 * operation a call, where a mutex costs two. */
#pragma once
#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Sleeping lets a holder of lower priority run. usleep would let the thread be cancelled. */
__attribute__((cold, noinline)) static void lock_wait(long ns)
{
    int saved = errno;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = ns}, NULL);
    errno = saved;
}

static inline void lock_take(atomic_flag *lock)
{
    for (long ns = 10000; atomic_flag_test_and_set_explicit(lock, memory_order_acquire);
         ns += ns < 1000000 ? ns : 0)
        lock_wait(ns);
}

static inline void lock_drop(atomic_flag *lock)
{
    atomic_flag_clear_explicit(lock, memory_order_release);
}
