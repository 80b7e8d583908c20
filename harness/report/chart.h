/* chart.h - what the charts of a results file share: who is drawn, in which order and colour and
 * under what name, and the heading and footnotes that go with them. */
#pragma once
#include "model/results.h"
#include "report/chart_page.h"

enum { CHART_GREY = 0x555555 };

/* An allocator that a chart draws. */
struct series {
    const struct entry *entry;
    const char *label;  /* short, distinct, and marked if it is resident */
    const char *family; /* short; the resident allocators are one family */
    unsigned colour;
    bool is_coarse; /* on any trace */
};

struct chart {
    const struct results *results;
    GPtrArray *series; /* of struct series, by family */
    struct figure *figure;
    const char *measure; /* what an allocator needs to be drawn */
};

/* The valid entries that `has_value` accepts, in their families' order of first appearance, the
 * resident ones last. A family's colour does not depend on `has_value`. */
GPtrArray *chart_series(const struct results *results, bool (*has_value)(const struct entry *));

/* A user's name, cut to a length that leaves room for the plot. */
const char *chart_name(const char *name);

/* 12,345 or 0.52. */
const char *chart_kops(double kops);

struct page chart_begin(const struct chart *chart, double width, const char *title);

void chart_note_left_out(const struct chart *chart, struct page *page);

/* Adds the footnotes and ends the page. */
void chart_end(const struct chart *chart, struct page *page, bool shows_util);

/* Each fills in the figure of a chart that has at least one series. */
void chart_pareto(const struct chart *chart);
void chart_utilization(const struct chart *chart);
void chart_throughput(const struct chart *chart);
void chart_index(const struct chart *chart);
void chart_sweep(const struct chart *chart);

/* Whether the results have a sweep of one constant, which that last one needs. */
bool chart_has_sweep(const struct results *results);
