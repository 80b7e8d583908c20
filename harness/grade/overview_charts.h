/* overview_charts.h - the class's two charts. They are SVG within the page, so that pointing at a
 * dot names the student, and a grader needs no gnuplot. */
#pragma once
#include "model/results.h"

/* A histogram of doubles, from 0 to `full`. */
void overview_chart_scores(const GArray *points, double full, GString *out);

/* Utilization against Kops, with its heading; nothing if no entry has both. `top_kops` may be NAN.
 */
void overview_chart_tradeoff(const GPtrArray *entries, double top_kops, GString *out);
