/* pin.h - keeps this thread, and the workers that it starts, on one core. */
#pragma once
#include <sched.h>

/* Returns the cores that were allowed before, for pin_release. */
cpu_set_t pin_to_idle_core(void);
void pin_release(const cpu_set_t *allowed);
