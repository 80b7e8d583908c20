/* resident.h - a production allocator's memory, from its checked pass and any further cold ones. */
#pragma once
#include "measure/run.h"

/* For a cell that has been checked: repeats its cold pass, if it has one, and sets its usage. A
 * fault becomes the cell's own. */
void resident_repeat(struct cell *cell);

/* Sets the row's memory and utilization, and takes the usage. */
void resident_fill_row(struct entry *entry, struct cell *cell);

/* One cold pass over any trace, which fills in the resident memory after each request. It sets
 * `error` if there is no fault and yet no figure. */
struct replay resident_survey(struct subject subject, uint64_t *levels, GError **error);
