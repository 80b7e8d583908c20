/* stats.h - the little statistics that timing needs. */
#pragma once
#include <stddef.h>

double stats_median(const double *values, size_t count);

/* Student's t beyond which lies a share 1 - `confidence` of the distribution, both tails counted.
 */
double stats_t_quantile(double confidence, unsigned degrees);

/* A ratio or rate, with a factor that its confidence interval spans either way. */
struct estimate {
    double value;
    double factor; /* NAN with fewer than two samples */
};

/* The geometric mean of positive values, less the highest and lowest fifth, so that a disturbed
 * round or two count for nothing. The interval is Tukey and McLaughlin's for a trimmed mean. */
struct estimate stats_estimate(const double *values, size_t count, double confidence);

/* The ratio of two such means, new over old, from samples that are not paired. */
struct estimate stats_ratio(const double *old, size_t old_count, const double *new,
                            size_t new_count, double confidence);
