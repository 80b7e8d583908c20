/* sweep_view.h - which setting of a sweep is best, by how much, and how surely. */
#pragma once
#include "model/results.h"

/* Appends nothing if the results have no sweep. */
void sweep_advice(const struct results *results, GString *out);
