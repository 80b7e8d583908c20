/* csv.h - results as CSV. Each cell function appends one cell and a comma. */
#pragma once
#include "model/results.h"

/* A cell that a spreadsheet would run as a formula gets an apostrophe before it. NULL is empty. */
void csv_add_text(GString *out, const char *text);
void csv_add_number(GString *out, double number); /* NAN is empty */
void csv_add_whole(GString *out, int64_t number); /* -1 is empty */
void csv_add_flag(GString *out, bool flag);
void csv_end_row(GString *out);

/* One row for each allocator and trace. */
void csv_add_results(GString *out, const struct results *results);

/* For `bench try`: one row for each allocator. */
void csv_add_program(GString *out, const struct results *results);
