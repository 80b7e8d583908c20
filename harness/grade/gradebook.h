/* gradebook.h - grades.csv. */
#pragma once
#include "model/results.h"
#include "util/output.h"

#define GRADEBOOK_FILE "grades.csv"
extern const struct output_kind gradebook_file;

/* `graded` has the results of each submission. */
void gradebook_as_csv(const GPtrArray *graded, GString *out);

/* Why a submission could not be graded, and whatever else there is to say of its files. */
const char *gradebook_note(const struct entry *entry);
