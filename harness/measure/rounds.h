/* rounds.h - times the valid cells of a checked run. docs/method.md explains the schedule. */
#pragma once
#include "measure/run.h"

void rounds_run(struct run *run);

/* Starts a worker for more passes on a checked cell, with the CPU time that the cell has left. */
struct worker *rounds_start_worker(const struct plan *plan, const struct cell *cell);
