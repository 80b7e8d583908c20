/* charts.h - the charts of a results file. */
#pragma once
#include "model/results.h"

/* Writes each chart to `folder` as NAME.svg and NAME.png, beside its data, and appends its
 * NAME to `drawn`. A chart with nothing to show gets a note instead, and its files from an earlier
 * run are removed. If drawing fails, `folder` and `drawn` stay as they were. */
bool charts_draw(const struct results *results, const char *folder, GPtrArray *drawn,
                 GError **error);
