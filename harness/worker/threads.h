/* threads.h - a real thread for each of the trace's, of which one runs at a time. */
#pragma once
#include <stdint.h>

struct handover {
    enum { HAND_TO_THREAD, HAND_END_THREAD, HAND_BACK } kind;
    uint32_t thread;
};

/* Calls `play` again and again, each time on the thread that it last asked for, starting with this
 * one, which is thread 0. A thread that ends is joined before `play` goes on, on thread 0, since an
 * allocator takes over a thread's memory as it exits. Returns how many others are left asleep. */
uint32_t threads_run(struct handover (*play)(void));

/* Call after each request. */
void threads_settle(void);
