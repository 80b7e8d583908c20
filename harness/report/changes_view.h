/* changes_view.h - changes for people, and for a CI system's summary and charts. */
#pragma once
#include "model/changes.h"

/* A row for each allocator, what moved on single traces, and each failure. */
void changes_as_text(const struct changes *changes, GString *out);
void changes_as_markdown(const struct changes *changes, GString *out);

/* For two allocators of one run: a row for each trace, and the verdict in words. */
void changes_as_paired_text(const struct changes *changes, GString *out);

/* The input of github-action-benchmark's customBiggerIsBetter tool; for a program, of its
 * customSmallerIsBetter. Free it with g_free. */
char *results_as_action_benchmark(const struct results *results);
