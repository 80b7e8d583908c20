/* latency.h - the time of single requests, from a pass of its own. */
#pragma once
#include "measure/run.h"

/* Fills in each valid entry's `latency`, over all its traces together. */
void latency_measure(struct run *run);
