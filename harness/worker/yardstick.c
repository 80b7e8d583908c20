#include "worker/yardstick.h"
#include "worker/stopwatch.h"

/* Pushes and pops on a few linked lists, as an allocator's fast path does. It fits in 2 KiB and has
 * one branch to predict, so it takes little from the caches of the passes around it. */
enum { LISTS = 16, NODES = 1024, STEPS = 2048 };

uint64_t yardstick_run_ns(void)
{
    static volatile uint16_t next[NODES], head[LISTS];
    for (unsigned i = 0; i < NODES; i++)
        next[i] = (uint16_t)((i + LISTS) % NODES);
    for (unsigned i = 0; i < LISTS; i++)
        head[i] = (uint16_t)i;

    stopwatch_start();
    uint32_t state = 1;
    for (int step = 0; step < STEPS; step++) {
        state = state * 1664525u + 1013904223u;
        unsigned from = state >> 28, to = (state >> 24) % LISTS;
        uint16_t node = head[from];
        head[from] = next[node];
        next[node] = head[to];
        head[to] = node;
    }
    return stopwatch_stop_ns();
}
