/* repeat.h - the plan that measures a saved run again. */
#pragma once
#include "measure/plan.h"

/* The baseline's scoring, traces, allocators and word sizes, less whatever no longer exists. Each
 * of `choices->allocators` replaces the baseline's allocator of the same name. */
bool repeat_plan(struct plan *plan, const struct results *baseline, const struct choices *choices,
                 GError **error);
