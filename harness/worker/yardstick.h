/* yardstick.h - a fixed workload whose time says how fast the machine is just now. */
#pragma once
#include <stdint.h>

/* Baselines store speeds as multiples of this time: any change to the work outdates them. */
uint64_t yardstick_run_ns(void);
