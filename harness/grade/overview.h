/* overview.h - the class on one page, for the teacher. */
#pragma once
#include "model/results.h"
#include "util/output.h"

extern const struct output_kind overview_file;

/* `graded` has the results of each submission, and is not empty. */
void overview_as_html(const GPtrArray *graded, GString *out);
