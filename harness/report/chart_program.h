/* chart_program.h - the charts of `bench try` and of cold replays, in which every row has its own
 * colour. */
#pragma once
#include "report/chart.h"

/* The valid rows that `has_value` accepts. A row's colour does not depend on that. */
GPtrArray *chart_rows(const struct results *results, bool (*has_value)(const struct entry *));

void chart_memory(const struct chart *chart);     /* over time */
void chart_memory_cpu(const struct chart *chart); /* peak memory against CPU time */
