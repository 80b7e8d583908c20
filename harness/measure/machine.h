/* machine.h - what a reader needs to know about the machine that a run was made on. */
#pragma once
#include "report/results.h"

const char *machine_cpu(void);
void machine_describe(struct machine *machine);
