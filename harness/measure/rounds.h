/* rounds.h - times the valid cells of a checked run, in rounds, as its schedule says. */
#pragma once
#include "measure/run.h"

void rounds_run(struct run *run);
