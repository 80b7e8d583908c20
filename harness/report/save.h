/* save.h - results.json and results.csv in a folder. */
#pragma once
#include "report/results.h"

/* Makes the folder and checks that both files can be written, before any long work. */
bool save_prepare(const char *folder, GError **error);
bool save_results(const struct results *results, const char *folder, GError **error);
