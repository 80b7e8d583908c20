#include "measure/schedule.h"
#include "model/score.h"
#include "supervise/timer.h"

enum { MIN_ROUNDS = 3, MIN_PAIRED_ROUNDS = 8, MAX_ROUNDS = 200 };

/* For a grade that depends on speed. Three rounds can agree by chance, though less easily if
 * they are so long that each has its share of the noise. */
enum { MIN_GRADE_ROUNDS = 6, MIN_LONG_ROUNDS = 4, GRADE_ROUNDS = 30 };
#define LONG_ROUND_SECS 0.2

/* The timed passes of one round take this long in all. */
#define ROUND_SECS 0.004

/* Noise only slows a pass down, so one that is this far above the top speed has all its points. */
#define SURELY_FAST 1.25

/* An allocator's Kops is soon as precise as the machine is steady. Ratios gain from a few more
 * rounds. */
static bool is_precise(const struct standing *standing)
{
    return standing->interval_factor < 1.03 &&
           (!standing->rivals || standing->rounds >= MIN_PAIRED_ROUNDS);
}

bool schedule_needs_precision(const struct timing *timing, double times_top_speed)
{
    return timing->purpose != FOR_GRADES || timing->extent != TIME_UNTIL_PRECISE ||
           !(times_top_speed > SURELY_FAST);
}

static bool wants_more(const struct timing *timing, const struct standing *standing)
{
    unsigned rounds = standing->rounds;
    if (!standing->has_valid_trace || rounds < MIN_ROUNDS)
        return standing->has_valid_trace;
    unsigned least =
        standing->spent_secs > rounds * LONG_ROUND_SECS ? MIN_LONG_ROUNDS : MIN_GRADE_ROUNDS;
    if (timing->purpose == FOR_GRADES && rounds < GRADE_ROUNDS &&
        standing->doubt_points > (rounds < least ? 0 : GRADE_DOUBT_POINTS / 2))
        return true;
    if (!standing->is_valid || (timing->extent == TIME_UNTIL_PRECISE && is_precise(standing)))
        return false;
    return rounds < MAX_ROUNDS &&
           standing->spent_secs * (rounds + 1) / rounds <= timing->budget_secs;
}

enum wish schedule_wish(const struct timing *timing, const struct standing *standing)
{
    if ((timing->purpose == FOR_GRADES && !standing->is_valid) ||
        !schedule_needs_precision(timing, standing->times_top_speed))
        return WISH_STOP;
    if (wants_more(timing, standing))
        return WISH_MORE;
    bool has_enough = timing->extent == TIME_UNTIL_PRECISE && is_precise(standing);
    return has_enough || standing->spent_secs > timing->budget_secs ? WISH_STOP : WISH_FOLLOW;
}

/* Every trace gets as many passes, so the ones that decide the total get the time. */
struct share schedule_share(const struct timing *timing, double round_ns, unsigned rivals)
{
    double passes = MIN(ROUND_SECS, timing->budget_secs / MIN_ROUNDS) * 1e9 / round_ns;
    unsigned turns = rivals ? (unsigned)CLAMP(passes / 4, 1, SCHEDULE_MAX_TURNS) : 1;
    /* One pass does not warm up a short trace fully, and of the next two the quicker counts. */
    double least = round_ns < 2 * TIMER_WARM_UP_BELOW_NS ? 2 : 1;
    return (struct share){turns, (unsigned)CLAMP(passes / turns, least, TIMER_MAX_PASSES)};
}

unsigned schedule_order(unsigned place, unsigned round, unsigned trace, unsigned allocators)
{
    return (place + round + trace) % allocators;
}

double schedule_patience_secs(const struct timing *timing, unsigned allocators)
{
    return timing->budget_secs * (timing->purpose == FOR_GRADES ? 5 : MAX(0.4, allocators / 8.0));
}

bool schedule_counts_waiting(const struct timing *timing)
{
    return timing->purpose == FOR_FIGURES && timing->extent == TIME_UNTIL_PRECISE;
}
