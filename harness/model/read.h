/* read.h - a results file of any release, checked so that later code need not look again. */
#pragma once
#include "model/results.h"

/* Returns NULL, naming the file and the line or key, unless the file is whole and consistent. */
struct results *results_read(const char *path, GError **error);
