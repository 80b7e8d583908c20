/* save.h - results.json and results.csv in a folder. */
#pragma once
#include "model/results.h"
#include "util/output.h"

extern const struct output_kind results_file;

/* Makes the folder and checks that both files can be written, before any long work. */
bool save_prepare(const char *folder, GError **error);
bool save_results(const struct results *results, const char *folder, GError **error);

/* results.json alone. */
bool save_json(const struct results *results, const char *folder, GError **error);
