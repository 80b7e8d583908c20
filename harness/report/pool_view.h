/* pool_view.h - what the reports show of allocators with a fixed amount of memory. */
#pragma once
#include "model/results.h"
#include "report/table.h"

/* The smallest pool of each on each trace; NULL if none was found. */
struct table *pool_table(const struct results *results);

void pool_notes(const struct results *results, GPtrArray *notes);
