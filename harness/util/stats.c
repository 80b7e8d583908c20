#include "util/stats.h"
#include <glib.h>
#include <math.h>

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static double *sorted_copy(const double *values, size_t count)
{
    double *copy = g_memdup2(values, count * sizeof *values);
    qsort(copy, count, sizeof *copy, compare_doubles);
    return copy;
}

double stats_median(const double *values, size_t count)
{
    if (count == 0)
        return NAN;
    g_autofree double *sorted = sorted_copy(values, count);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* P(|T| < sqrt(degrees) tan(angle)), by the finite series for whole degrees of freedom. */
static double t_central_share(double angle, unsigned degrees)
{
    double cosine = cos(angle), term = degrees % 2 ? cosine : 1, sum = 0;
    for (unsigned power = degrees % 2; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return degrees % 2 ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

double stats_t_quantile(double confidence, unsigned degrees)
{
    double low = 0, high = G_PI_2;
    for (int step = 0; step < 40; step++)
        *(t_central_share((low + high) / 2, degrees) < confidence ? &low : &high) =
            (low + high) / 2;
    return sqrt(degrees) * tan(low);
}

/* The logarithms of some values, with those beyond the trimming drawn in to its edge. */
struct trimmed {
    double mean;    /* geometric, of those that are kept */
    double squares; /* the sum of their squared deviations */
    double kept;
};

static struct trimmed trim(const double *values, size_t count)
{
    g_autofree double *sorted = sorted_copy(values, count);
    size_t cut = count < 6 ? 0 : count / 5, kept = count - 2 * cut;
    double trimmed = 0, sum = 0, squares = 0, origin = sorted[count / 2];
    for (size_t i = 0; i < count; i++) {
        double x = log(sorted[CLAMP(i, cut, count - 1 - cut)] / origin);
        trimmed += i >= cut && i < count - cut ? x / (double)kept : 0;
        sum += x;
        squares += x * x;
    }
    return (struct trimmed){origin * exp(trimmed), fmax(squares - sum * sum / (double)count, 0),
                            (double)kept};
}

struct estimate stats_estimate(const double *values, size_t count, double confidence)
{
    if (count < 2)
        return (struct estimate){count ? values[0] : NAN, NAN};
    struct trimmed all = trim(values, count);
    double error = sqrt(all.squares / (all.kept * (all.kept - 1)));
    return (struct estimate){all.mean,
                             exp(stats_t_quantile(confidence, (unsigned)all.kept - 1) * error)};
}

struct estimate stats_ratio(const double *old, size_t old_count, const double *new,
                            size_t new_count, double confidence)
{
    if (!old_count || !new_count)
        return (struct estimate){NAN, NAN};
    struct trimmed before = trim(old, old_count), after = trim(new, new_count);
    if (old_count < 2 || new_count < 2)
        return (struct estimate){after.mean / before.mean, NAN};
    double degrees = before.kept + after.kept - 2;
    double error =
        sqrt((before.squares + after.squares) / degrees * (1 / before.kept + 1 / after.kept));
    return (struct estimate){after.mean / before.mean,
                             exp(stats_t_quantile(confidence, (unsigned)degrees) * error)};
}
