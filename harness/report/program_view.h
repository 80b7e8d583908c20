/* program_view.h - what the reports show of `bench try`. form.h says what each function is for. */
#pragma once
#include "model/results.h"

const char *program_heading(const struct results *results);
void program_failure(const struct entry *entry, GString *out);
void program_tables(const struct results *results, GPtrArray *tables);
GPtrArray *program_notes(const struct results *results);

/* What to use, and the line to paste. */
void program_advice(const struct results *results, GString *out);

/* The same for results that have no times. */
void program_advise_on_memory(const struct results *results, GString *out);

/* In MiB or seconds, with no unit; "-" if it was not measured. */
const char *program_amount(enum quantity quantity, double value);
const char *program_unit(enum quantity quantity);

/* "-12% (-14 to -10)", or "no clear difference (-3 to +4)". */
const char *program_difference(const struct difference *difference);
