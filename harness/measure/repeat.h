/* repeat.h - measures a saved run again. */
#pragma once
#include "measure/inputs.h"

/* The baseline's scoring, traces, allocators, settings and word sizes, less whatever no longer
 * exists. Each of `choices->allocators` replaces the baseline's allocator of the same name. */
bool repeat_inputs(struct inputs *inputs, const struct results *baseline,
                   const struct choices *choices, GError **error);

/* The part of that which adds the plugins, not yet built. */
bool repeat_allocators(struct inputs *inputs, const struct results *baseline,
                       const struct choices *choices, GError **error);

/* Noise passes and a slow allocator stays slow, so one that takes over `slowdown` times as long is
 * measured again, and the last measurement stands. */
struct results *repeat_run(const struct inputs *inputs, const struct results *baseline,
                           const struct choices *choices, double slowdown);
