#include "supervise/timer.h"
#include "supervise/describe.h"
#include <math.h>
#include <sched.h>

static_assert((int)TIMER_MAX_PASSES == MAX_PASSES, "a worker has room for so many times");
enum { DOUBTED_TURNS = 3, MAX_PREFAULT_BYTES = 1 << 30 };

struct timer {
    bool touches;
    struct child *child;
    pid_t pinned_pid;
    int core;
    uint64_t pass_ns;     /* as last measured */
    bool is_cold;         /* the next pass would take page faults */
    uint64_t past_cpu_ns; /* of the workers before this one */
};

struct timer *timer_new(bool touches)
{
    return g_memdup2(&(struct timer){.touches = touches}, sizeof(struct timer));
}

void timer_free(struct timer *timer)
{
    g_clear_pointer(&timer->child, child_free);
    g_free(timer);
}

uint64_t timer_cpu_ns(const struct timer *timer)
{
    return timer->past_cpu_ns + (timer->child ? timer->child->cpu_ns : 0);
}

void timer_aim(struct timer *timer, struct subject subject, const struct replay *checked,
               uint64_t pass_ns)
{
    bool has_simulated_heap = subject.plugin->interface->has_simulated_heap,
         is_slow = pass_ns >= TIMER_WARM_UP_BELOW_NS;
    struct job job = job_for(subject);
    job.touch = timer->touches;
    job.small_pages = false;
    if (has_simulated_heap && is_slow && checked->footprint_bytes <= MAX_PREFAULT_BYTES)
        job.prefault_bytes = checked->footprint_bytes; /* far quicker than a pass to warm up */
    if (!timer->child || !child_reuse(timer->child, subject, &job)) {
        timer->past_cpu_ns = timer_cpu_ns(timer);
        g_clear_pointer(&timer->child, child_free);
        timer->child = child_start(subject, &job, time_limits_of(subject.terms));
    }
    timer->child->mailbox->placement = checked->placement;
    timer->pass_ns = pass_ns;
    timer->is_cold = !has_simulated_heap || (is_slow && !job.prefault_bytes);
}

void timer_pin(struct timer *timer, int core)
{
    pid_t pid = timer->child->pid;
    if (!pid || (pid == timer->pinned_pid && core == timer->core))
        return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)core, &one);
    sched_setaffinity(pid, sizeof one, &one);
    timer->pinned_pid = pid;
    timer->core = core;
}

static struct turn run_passes(struct timer *timer, unsigned warm, unsigned timed)
{
    struct child *child = timer->child;
    child->mailbox->warm_passes = warm;
    child->mailbox->timed_passes = timed;
    if (!child_run(child, COMMAND_TIME))
        return (struct turn){.fault = describe_fault(child, WITH_BACKTRACE)};
    const struct mailbox *mailbox = child->mailbox;
    timer->pass_ns = CLAMP(mailbox->pass_ns, 1, UINT64_C(1) << 50);
    return (struct turn){.pass_ns = timer->pass_ns,
                         .yardstick_ns = CLAMP(mailbox->yardstick_ns, 1, UINT64_C(1) << 50),
                         .stray_heap_bytes = mailbox->stray_heap_bytes};
}

/* The most CPU time that a pass can take, with our own work around it, if its report is true. */
static uint64_t believable_ns(const struct trace *trace, struct turn turn)
{
    uint64_t harness_ns = 50000 + 4 * (uint64_t)trace->slot_count;
    if (turn.stray_heap_bytes) /* each pass is checked afterwards */
        harness_ns += 100 * (uint64_t)trace->op_count + (uint64_t)(trace->requested_bytes / 256);
    return 3 * turn.pass_ns + harness_ns;
}

/* A submission could write its own time. If that is far below the CPU time that we saw it use, and
 * not only in a worker's cold first turn, ours counts. */
static struct turn run_doubted_passes(struct timer *timer, unsigned warm, unsigned timed)
{
    const struct child *child = timer->child;
    for (int attempt = 1;; attempt++) {
        uint64_t before_ns = child->cpu_ns;
        struct turn turn = run_passes(timer, warm, timed);
        uint64_t used_ns = (child->cpu_ns - MIN(before_ns, child->cpu_ns)) / (warm + timed);
        if (turn.fault || used_ns <= believable_ns(child->subject.trace, turn))
            return turn;
        turn.pass_ns = timer->pass_ns = used_ns;
        if (attempt == DOUBTED_TURNS)
            return turn;
    }
}

struct turn timer_turn(struct timer *timer, unsigned passes)
{
    if (timer->is_cold) {
        struct turn first = run_passes(timer, 0, 1);
        timer->is_cold = false;
        if (first.fault)
            return first;
    }
    unsigned warm = timer->pass_ns < TIMER_WARM_UP_BELOW_NS;
    bool is_trusted = timer->child->subject.plugin->trust == TRUST_FULL;
    return (is_trusted ? run_passes : run_doubted_passes)(timer, warm, passes);
}

struct histogram {
    uint64_t counts[LATENCY_BUCKETS], total, worst_ns;
};

static void merge(struct histogram *histogram, const struct latency_note *note)
{
    for (unsigned bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        histogram->counts[bucket] += note->counts[bucket];
        histogram->total += note->counts[bucket];
    }
    histogram->worst_ns = MAX(histogram->worst_ns, note->worst_ns);
}

static int64_t percentile_ns(const struct histogram *histogram, double share)
{
    uint64_t rank = (uint64_t)ceil(share * (double)histogram->total), seen = 0;
    unsigned bucket = 0;
    while ((seen += histogram->counts[bucket]) < rank)
        bucket++;
    return (int64_t)latency_bucket_floor_ns(bucket);
}

struct latencies {
    struct histogram of_kind[OP_KINDS];
};

struct latencies *latencies_new(void) { return g_new0(struct latencies, 1); }

struct fault *timer_add_latencies(struct timer *timer, struct latencies *latencies)
{
    if (!child_run(timer->child, COMMAND_LATENCY))
        return describe_fault(timer->child, WITH_BACKTRACE);
    for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
        merge(&latencies->of_kind[kind], &timer->child->mailbox->latency[kind]);
    return NULL;
}

struct latency latencies_of(const struct latencies *latencies, enum op_kind kind)
{
    const struct histogram *histogram = &latencies->of_kind[kind];
    return (struct latency){op_name(kind), (int64_t)histogram->total, percentile_ns(histogram, 0.5),
                            percentile_ns(histogram, 0.99),
                            (int64_t)MIN(histogram->worst_ns, INT64_MAX)};
}

double timer_loop_ns(const struct trace *trace)
{
    const struct terms terms = terms_default();
    g_auto(Spec) spec = spec_of("the replay loop");
    const struct plugin idle = {
        .spec = spec, .name = spec.base, .interface = &interface_idle, .bits = 64};
    struct subject subject = subject_of(&idle, trace, &terms);
    struct job job = job_for(subject);
    g_autoptr(Child) child = child_start(subject, &job, time_limits_of(&terms));
    child->mailbox->warm_passes = 1;
    child->mailbox->timed_passes = trace->op_count > 100000 ? 1 : 5;
    return child_run(child, COMMAND_TIME) ? (double)child->mailbox->pass_ns / trace->op_count : NAN;
}
