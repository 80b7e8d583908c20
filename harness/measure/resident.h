/* resident.h - a production allocator's memory, from its checked pass and any further cold ones. */
#pragma once
#include "measure/run.h"

/* Why its passes give no figure, or NULL. */
const char *resident_why_uncounted(const struct cell *cell);

/* Whether its cold passes must take as long as the recording, and may. */
bool resident_needs_pace(const struct cell *cell);

/* For a cell that has been checked: repeats its cold pass, if it has one, and sets its usage. A
 * fault becomes the cell's own. */
void resident_repeat(struct cell *cell);

/* Sets the row's memory and utilization, and takes the usage. */
void resident_fill_row(struct entry *entry, struct cell *cell);
