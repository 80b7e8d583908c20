/* again.h - measures a saved trial again, for the gate. */
#pragma once
#include "measure/choices.h"
#include "model/results.h"

/* Runs the baseline's command under those of its rows that it holds a later run to. */
struct results *again_run(const struct results *baseline, const struct choices *choices,
                          GError **error);
