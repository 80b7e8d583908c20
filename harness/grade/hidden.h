/* hidden.h - what a student may see of results that have hidden traces. */
#pragma once
#include "model/results.h"

bool hidden_is_in(const struct results *results);

/* A copy that keeps the totals, and of each hidden trace only whether it was valid. An allocator
 * that has run on one could have written its requests into any of the rest; `has_run` is false for
 * one that did not build. */
struct results *hidden_redact(const struct results *results, bool has_run);
