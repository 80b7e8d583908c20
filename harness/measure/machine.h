/* machine.h - what a reader needs to know about the machine that a run was made on. */
#pragma once
#include "report/results.h"

/* Its model, or NULL if the system does not say. */
const char *machine_cpu(void);

/* The memory that can be used now without swapping. */
uint64_t machine_available_bytes(void);
void machine_describe(struct machine *machine);
