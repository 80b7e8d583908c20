#include "model/shifts.h"
#include "model/judge.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

#define RISK 0.02

/* On a shared machine, unchanged code can take nearly this many times the CPU time of another day.
 */
#define DRIFT 2

#define F(...) FIELD(struct shift, __VA_ARGS__)
const struct schema shift_schema = SCHEMA(struct shift, F(name, NAME), F(old, REAL), F(new, REAL),
                                          F(difference, STRUCT, .schema = &difference_schema));
#undef F

static const double *samples_of(const struct gauge *gauge)
{
    return gauge->samples ? (double *)gauge->samples->data : NULL;
}

/* Each run's own glibc shows what the machine was doing then. */
static bool has_moved_against_glibc(const struct gauge *old, const struct gauge *new,
                                    enum verdict verdict, double threshold)
{
    return verdict == VERDICT_WORSE ? new->vs_glibc.low > old->vs_glibc.high *(1 + threshold)
                                    : new->vs_glibc.high < old->vs_glibc.low / (1 + threshold);
}

/* A busy machine changes times, wall time without bound, and through them the mean of memory. */
static struct difference compare(enum quantity quantity, const struct gauge *old,
                                 const struct gauge *new, double confidence, struct rules rules)
{
    struct estimate ratio = stats_ratio(samples_of(old), gauge_count(old), samples_of(new),
                                        gauge_count(new), confidence);
    struct difference difference = judge_ratio(quantity, old->value, ratio, rules.threshold);
    double drift = rules.kind == RULES_GATE ? rules.slowdown : DRIFT;
    bool is_beyond_drift = quantity != WALL_TIME && fabs(log(ratio.value)) > log(drift);
    if (difference.verdict != VERDICT_NONE && quantity != PEAK_MEMORY && !is_beyond_drift &&
        !has_moved_against_glibc(old, new, difference.verdict, rules.threshold))
        difference.verdict = VERDICT_UNCLEAR;
    return difference;
}

void shifts_judge(struct change *change, const struct results *old, const struct results *new,
                  struct rules rules)
{
    const struct entry *before = results_find(old, change->old);
    const struct entry *after = results_find(new, change->new);
    if (before->valid && !after->valid)
        texts_add(change->failures,
                  text_format("%s failed: %s", after->name, after->usage->failure));
    if (before == old->allocators->pdata[0] &&
        !g_str_equal(program_command(old->program), program_command(new->program)))
        texts_add(change->notes, text_format("the command: %s -> %s", program_command(old->program),
                                             program_command(new->program)));
    double confidence = 1 - RISK / (old->allocators->len * QUANTITIES);
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        const struct gauge *was = gauge_of(before, quantity), *is = gauge_of(after, quantity);
        struct shift *shift = schema_new(&shift_schema);
        *shift = (struct shift){quantities[quantity].key, was->value, is->value,
                                compare(quantity, was, is, confidence, rules)};
        list_add(change->figures, shift);
        if (shift->difference.verdict == VERDICT_WORSE)
            texts_add(change->failures,
                      text_format("%s takes %.2f times the %s", after->name,
                                  shift->difference.ratio, quantities[quantity].noun));
    }
}
