#include "supervise/pool.h"
#include "supervise/describe.h"
#include "util/parallel.h"
#include "util/text.h"

/* Above a size that serves, the next few steps are tried, and then sizes ever further off. */
enum { NEAR_SIZES = 8, FAR_SIZES = 24, LEAST_GROWTH = 4096 };

/* A short trace gets more: a quarter of these at first, and all once a larger size has failed. */
enum { WARY_SIZES = 400, WARY_REQUESTS = 4000000 };

struct trial {
    uint64_t bytes;
    enum fault_kind fault;
    uint32_t op;
};

struct search {
    struct subject subject;
    GArray *trials;
    guint untried; /* the first of those */
};

static uint64_t to_step(uint64_t bytes) { return (bytes + POOL_STEP - 1) / POOL_STEP * POOL_STEP; }

static struct trial *trial_at(const struct search *search, guint index)
{
    return &g_array_index(search->trials, struct trial, index);
}

static void run_trial(size_t index, void *context)
{
    const struct search *search = context;
    struct trial *trial = trial_at(search, search->untried + (guint)index);
    struct subject subject = search->subject;
    subject.pool_bytes = trial->bytes;
    struct job job = job_for(subject);
    g_autoptr(Child) child = child_start(subject, &job, time_limits_of(subject.terms));
    trial->fault = child_run(child, COMMAND_SERVE) ? FAULT_NONE : describe_kind(child);
    trial->op = child->mailbox->progress.op < job.op_count ? child->mailbox->progress.op : NO_OP;
}

static void plan(struct search *search, uint64_t bytes)
{
    for (guint i = 0; i < search->trials->len; i++)
        if (trial_at(search, i)->bytes == bytes)
            return;
    g_array_append_vals(search->trials, &(struct trial){.bytes = bytes}, 1);
}

static void run_planned(struct search *search)
{
    parallel_for(search->trials->len - search->untried, run_trial, search);
    search->untried = search->trials->len;
}

static uint64_t largest_pool(struct subject subject)
{
    uint64_t most = UINT64_C(1) << (subject.plugin->bits == 32 ? 30 : 40);
    if (subject.terms->heap_limit > 0)
        most = MIN(most, (uint64_t)subject.terms->heap_limit);
    else
        most = MIN(most, 64 * MIN(subject.trace->peak_bytes, most) + (16 << 20));
    return MAX(most / POOL_STEP, 1) * POOL_STEP;
}

/* From below, since some allocators have a largest pool. A slow failure is not repeated. */
static struct trial grow(struct search *search)
{
    uint64_t most = largest_pool(search->subject), bytes = search->subject.trace->peak_bytes;
    struct trial best = {0};
    do {
        bytes = MIN(to_step(MIN(bytes, most) + MAX(bytes / 4, LEAST_GROWTH)), most);
        plan(search, bytes);
        run_planned(search);
        struct trial trial = *trial_at(search, search->trials->len - 1);
        if (!trial.fault || trial.fault == FAULT_HANG || trial.fault == FAULT_TIMEOUT ||
            trial.fault == FAULT_BUILD)
            return trial;
        best = !best.bytes || trial.op + 1 > best.op + 1 ? trial : best;
    } while (bytes < most);
    return best;
}

uint64_t pool_find_any(struct subject subject)
{
    TEXT_SCOPE;
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
    return grow(&(struct search){subject, trials, 0}).bytes;
}

/* The largest that fails below one that serves. No pool below the peak can serve. */
static struct trial highest_failure(const struct search *search)
{
    uint64_t top = 0;
    struct trial failure = {to_step(MAX(search->subject.trace->peak_bytes, 1)) - POOL_STEP,
                            FAULT_NULL, search->subject.trace->peak_op};
    for (guint i = 0; i < search->trials->len; i++)
        top = trial_at(search, i)->fault ? top : MAX(top, trial_at(search, i)->bytes);
    for (guint i = 0; i < search->trials->len; i++) {
        const struct trial *trial = trial_at(search, i);
        failure =
            trial->fault && trial->bytes > failure.bytes && trial->bytes < top ? *trial : failure;
    }
    return failure;
}

static uint64_t least_success_above(const struct search *search, uint64_t bytes)
{
    uint64_t least = UINT64_MAX;
    for (guint i = 0; i < search->trials->len; i++)
        if (!trial_at(search, i)->fault && trial_at(search, i)->bytes > bytes)
            least = MIN(least, trial_at(search, i)->bytes);
    return least;
}

static uint64_t bisect(struct search *search)
{
    for (;;) {
        uint64_t low = highest_failure(search).bytes, high = least_success_above(search, low);
        if (high - low <= POOL_STEP)
            return high;
        plan(search, to_step(low + (high - low) / 2));
        run_planned(search);
    }
}

/* Up to a quarter more, and closest where failures are likeliest. */
static void look_above(struct search *search, uint64_t bytes)
{
    uint64_t reach = MAX(bytes / 4, LEAST_GROWTH), most = largest_pool(search->subject);
    for (uint64_t i = 1; i <= NEAR_SIZES; i++)
        plan(search, MIN(bytes + i * POOL_STEP, most));
    uint64_t count = MIN(WARY_REQUESTS / search->subject.trace->op_count, WARY_SIZES);
    count = MAX(least_success_above(search, 0) < bytes ? count : count / 4, FAR_SIZES);
    for (uint64_t i = 1; i <= count; i++)
        plan(search, MIN(to_step(bytes + reach * i * i / (count * count)), most));
    run_planned(search);
}

struct pool_search pool_find_smallest(struct subject subject)
{
    TEXT_SCOPE;
    g_autoptr(GArray) trials = g_array_new(FALSE, FALSE, sizeof(struct trial));
    struct search search = {subject, trials, 0};
    struct trial first = grow(&search);
    struct pool_search found = {.bytes = first.bytes, .short_op = NO_OP};
    if (first.fault)
        return found;
    do {
        found.bytes = bisect(&search);
        look_above(&search, found.bytes);
    } while (highest_failure(&search).bytes > found.bytes);
    uint64_t least = least_success_above(&search, 0);
    found.lucky_bytes = least < found.bytes ? least : 0;
    found.short_op = highest_failure(&search).op;
    for (guint i = 0; i < trials->len; i++)
        found.larger_tried +=
            trial_at(&search, i)->bytes > found.bytes && !trial_at(&search, i)->fault;
    return found;
}
