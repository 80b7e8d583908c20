/* Statistics and scoring, against fixed reference values. */
#include "model/score.h"
#include "plugin/edition.h"
#include "support.h"
#include "util/list.h"
#include "util/text.h"
#include "worker/protocol.h"
#include <math.h>

static void assert_near(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.10g is not %.10g", value, expected);
}

TEST(medians_of_odd_and_even_counts)
{
    assert_near(stats_median((double[]){9, 1, 4}, 3), 4, 0);
    assert_near(stats_median((double[]){9, 1, 4, 2}, 4), 3, 0);
}

TEST(t_quantiles_match_the_tables)
{
    assert_near(stats_t_quantile(0.95, 1), 12.706, 1e-3);
    assert_near(stats_t_quantile(0.95, 2), 4.303, 1e-3);
    assert_near(stats_t_quantile(0.99, 5), 4.032, 1e-3);
    assert_near(stats_t_quantile(0.99, 30), 2.750, 1e-3);
    assert_near(stats_t_quantile(0.95, 120), 1.980, 1e-3);
}

TEST(an_estimate_is_a_t_interval_on_logarithms_and_ignores_outliers)
{
    struct estimate few = stats_estimate((double[]){exp(1), exp(2), exp(3)}, 3, 0.95);
    assert_near(log(few.value), 2, 1e-9);
    assert_near(log(few.factor), 4.303 / sqrt(3), 1e-3);
    /* Winsorized, the logarithms are 1 1 2 3 4 4: squares 9.5 about their mean, four values kept.
     */
    struct estimate many =
        stats_estimate((double[]){exp(-50), exp(1), exp(2), exp(3), exp(4), exp(90)}, 6, 0.95);
    assert_near(log(many.value), 2.5, 1e-9);
    assert_near(log(many.factor), 3.182 * sqrt(9.5 / 12), 1e-3);
}

TEST(a_latency_bucket_is_within_a_32nd_of_its_times)
{
    for (uint64_t ns = 1; ns < UINT64_C(1) << 62; ns += ns / 7 + 1) {
        uint64_t floor_ns = latency_bucket_floor_ns(latency_bucket(ns));
        assert_in_range(floor_ns, ns - ns / 32, ns);
    }
    assert_int_equal(latency_bucket(UINT64_MAX), LATENCY_BUCKETS - 1);
}

/* Columns: trace, weight, util, ops, secs; "-" where the driver printed none. */
static void add_trace(struct results *results, struct entry *entry, char **cells)
{
    struct trace_source *source = trace_source_new();
    struct row *row = row_new();
    source->weight = strtol(cells[1], NULL, 10);
    row->util = strtod(cells[2], NULL);
    row->ops = strtol(cells[3], NULL, 10);
    double secs = strtod(cells[4], NULL);
    row->samples = g_array_append_val(g_array_new(FALSE, FALSE, sizeof secs), secs);
    list_add(results->traces, source);
    list_add(entry->traces, row);
}

static void expect_score(const char *name, double reference_kops, const double expected[4])
{
    struct edition edition = edition_copy(edition_find(name, NULL));
    if (reference_kops > 0)
        scoring_set_reference(&edition.scoring, reference_kops);
    g_autoptr(Results) results = results_new();
    struct entry *entry = entry_new();
    results->scoring = edition.scoring;
    list_add(results->allocators, entry);
    g_auto(GStrv) lines = g_strsplit(run(0, "tail -n +2 $FIXTURES/scores/%s.tsv", name), "\n", -1);
    for (char **line = lines; **line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, "\t", -1);
        add_trace(results, entry, cells);
    }
    score_entry(results, entry, true);
    assert_near(entry->util, expected[0], 1e-6);
    assert_near(entry->kops, expected[1], 1e-2);
    assert_near(entry->perf_index->util, expected[2], 1e-4);
    assert_near(entry->perf_index->thru, expected[3], 1e-4);
}

TEST(each_edition_scores_as_its_own_driver)
{
    expect_score("csapp", 0, (double[]){.942282, 4235.63, 56.5369, 40});
    expect_score("cmu2013", 0, (double[]){.861889, 428.14, 51.5330, 0});
    expect_score("cmu2020", 8218, (double[]){.607365, 5651.62, 18.1152, 18.7712});
    expect_score("psu", 60000, (double[]){.685172, 42660.34, 46.2929, 27.4004});
}
