/* shifts.h - what moved between two measurements of a real program. */
#pragma once
#include "model/changes.h"

extern const struct schema shift_schema;

/* Adds the figures and failures of the two rows that `change` names. */
void shifts_judge(struct change *change, const struct results *old, const struct results *new,
                  struct rules rules);
