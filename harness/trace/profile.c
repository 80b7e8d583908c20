#include "trace/profile.h"
#include "trace/playhead.h"
#include <math.h>

enum { SMALL = 1 << 16, COMMONEST = 5 };

/* Most values are small and are only counted; the rest are kept and sorted. */
struct tally {
    uint32_t *small_counts;
    GArray *large;
    int64_t count;
};

static struct tally tally_new(void)
{
    return (struct tally){g_new0(uint32_t, SMALL), g_array_new(FALSE, FALSE, sizeof(uint64_t)), 0};
}

static void tally_add(struct tally *tally, uint64_t value)
{
    tally->count++;
    if (value < SMALL)
        tally->small_counts[value]++;
    else
        g_array_append_val(tally->large, value);
}

static struct profile_range *range_new(int64_t from, int64_t to, int64_t count)
{
    return g_memdup2(&(struct profile_range){from, to, count}, sizeof(struct profile_range));
}

static int64_t count_at(const GPtrArray *ranges, unsigned index)
{
    return ((const struct profile_range *)ranges->pdata[index])->count;
}

static void add_to_histogram(GPtrArray *histogram, int64_t value, int64_t count)
{
    struct profile_range *last = histogram->len ? histogram->pdata[histogram->len - 1] : NULL;
    uint64_t top = value <= 1 ? (uint64_t)value : UINT64_C(1) << g_bit_storage((uint64_t)value - 1);
    if (last && value <= last->to)
        last->count += count;
    else
        g_ptr_array_add(histogram, range_new(value ? (int64_t)(top / 2) + 1 : 0,
                                             (int64_t)MIN(top, INT64_MAX), count));
}

static void add_to_commonest(GPtrArray *commonest, int64_t value, int64_t count)
{
    unsigned place = commonest->len;
    while (place > 0 && count_at(commonest, place - 1) < count)
        place--;
    if (place < COMMONEST)
        g_ptr_array_insert(commonest, (int)place, range_new(value, value, count));
    if (commonest->len > COMMONEST)
        g_free(g_ptr_array_steal_index(commonest, COMMONEST));
}

/* Takes each distinct value, in ascending order. */
static void add_value(struct distribution *out, int64_t total, int64_t value, int64_t count)
{
    int64_t *ranks[] = {&out->min, &out->median, &out->p90, &out->p99, &out->max};
    static const int percents[] = {0, 50, 90, 99, 100};
    out->count += count;
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
        if (*ranks[i] < 0 && out->count * 100 >= total * percents[i])
            *ranks[i] = value;
    add_to_histogram(out->histogram, value, count);
    add_to_commonest(out->commonest, value, count);
}

static int compare_values(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* Frees the tally. */
static void tally_finish(struct tally *tally, struct distribution *out)
{
    *out = (struct distribution){0, -1, -1, -1, -1, -1, out->histogram, out->commonest};
    for (int64_t value = 0; value < SMALL; value++)
        if (tally->small_counts[value])
            add_value(out, tally->count, value, tally->small_counts[value]);
    g_array_sort(tally->large, compare_values);
    const int64_t *large = (const int64_t *)tally->large->data;
    for (unsigned first = 0, i = 1; i <= tally->large->len; i++)
        if (i == tally->large->len || large[i] != large[first]) {
            add_value(out, tally->count, large[first], i - first);
            first = i;
        }
    g_free(tally->small_counts);
    g_array_unref(tally->large);
}

static double foreign_share(const struct trace *trace)
{
    g_auto(Playhead) head = playhead_begin(trace);
    while (trace->thread_count > 1 && playhead_step(&head))
        ;
    uint64_t ended = 0, foreign = 0;
    for (uint32_t i = 0; i < trace->thread_count; i++) {
        ended += head.threads[i].ended_blocks;
        foreign += head.threads[i].foreign_blocks;
    }
    return (double)foreign / (double)MAX(ended, 1);
}

static void measure_history(const struct trace *trace, struct profile *profile)
{
    bool is_known = trace_format(trace) == 2;
    profile->format = trace_format(trace);
    profile->threads = trace_stated_threads(trace);
    profile->foreign_share = is_known ? foreign_share(trace) : NAN;
    profile->duration_secs = trace_duration_secs(trace);
    profile->written_peak_bytes = is_known ? (int64_t)trace->written_peak_bytes : -1;
    profile->program = witness_copy(&trace->witness);
}

void profile_measure(const struct trace *trace, struct profile *profile)
{
    g_autofree struct live_block {
        int64_t size;
        uint32_t start; /* the request + 1; 0 for an empty slot */
    } *blocks = g_new0(struct live_block, trace->slot_count);
    struct tally sizes = tally_new(), lifetimes = tally_new();
    int64_t counts[OP_KINDS] = {0};
    for (uint32_t i = 0; i < trace->op_count; i++) {
        const struct op *op = &trace->ops[i];
        struct live_block *block = &blocks[op->slot];
        counts[op->kind]++;
        block->size = (int64_t)op->size;
        if (!op_ends_block(op)) {
            tally_add(&sizes, op->size);
            block->start = block->start ? block->start : i + 1;
        } else if (block->start) {
            tally_add(&lifetimes, i + 1 - block->start);
            block->start = 0;
        }
    }
    *profile = (struct profile){
        .name = trace->name,
        .ops = trace->op_count,
        .counts = {counts[OP_MALLOC], counts[OP_CALLOC], counts[OP_MEMALIGN], counts[OP_REALLOC],
                   counts[OP_FREE] + counts[OP_FREE_NULL]},
        .peak_bytes = (int64_t)trace->peak_bytes,
        .peak_op = trace->peak_op,
        .peak_blocks = trace->slot_count - 1,
        .sizes = profile->sizes,
        .lifetimes = profile->lifetimes,
    };
    for (uint32_t slot = 0; slot < trace->slot_count; slot++) {
        profile->end_blocks += blocks[slot].start != 0;
        profile->end_bytes += blocks[slot].size;
    }
    measure_history(trace, profile);
    tally_finish(&sizes, &profile->sizes);
    tally_finish(&lifetimes, &profile->lifetimes);
}
