/* contest_view.h - what the reports show of cold replays: memory in MiB, and what to use. */
#pragma once
#include "model/results.h"

/* Whether every row is cold, so that these tables say all that a ranking would. */
bool contest_is_all(const struct results *results);

/* Each adds nothing if no row is cold. */
void contest_tables(const struct results *results, GPtrArray *tables);
void contest_notes(const struct results *results, GPtrArray *notes);
void contest_advice(const struct results *results, GString *out);
