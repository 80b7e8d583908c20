/* timer.h - times one allocator on checked traces, one after another, in workers of its own. */
#pragma once
#include "supervise/replay.h"

/* Cold caches and branch predictors matter only to a pass shorter than this. */
enum { TIMER_WARM_UP_BELOW_NS = 5000000, TIMER_MAX_PASSES = 101 };

struct timer;

/* With `touches`, passes write the payloads. */
struct timer *timer_new(bool touches);
void timer_free(struct timer *timer);
typedef struct timer Timer;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timer, timer_free)

/* Gives the allocator a fresh start on a trace that `checked` found valid. `pass_ns` is a guess. */
void timer_aim(struct timer *timer, struct subject subject, const struct replay *checked,
               uint64_t pass_ns);

/* Keeps its worker on one core. */
void timer_pin(struct timer *timer, int core);

struct turn {
    struct fault *fault;       /* the caller's to free. With one, the rest is not set */
    uint64_t pass_ns;          /* the median, at least 1 */
    uint64_t yardstick_ns;     /* the same, of the yardstick run after each pass */
    uint64_t stray_heap_bytes; /* the largest heap of a pass that placed blocks otherwise, or 0 */
};

/* So many passes, after whatever it takes to warm up. */
struct turn timer_turn(struct timer *timer, unsigned passes);

/* The CPU time of all its workers so far. */
uint64_t timer_cpu_ns(const struct timer *timer);

/* The times of single requests, over any number of traces. Release it with g_free. */
struct latencies;
struct latencies *latencies_new(void);

/* Adds those of a warm pass, or returns the fault that stopped it. */
struct fault *timer_add_latencies(struct timer *timer, struct latencies *latencies);

/* The count is 0 if there was no such request. */
struct latency latencies_of(const struct latencies *latencies, enum op_kind kind);

/* What the timed loop itself costs a request of this trace, or NAN. */
double timer_loop_ns(const struct trace *trace);
