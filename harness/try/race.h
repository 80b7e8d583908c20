/* race.h - when to run more, and which rows, as plain decisions on results that have been judged.
 *
 * A round runs every remaining row once traced, for memory, and once untraced, for time. Each kind
 * ends when its differences are settled. docs/try.md explains the rules. */
#pragma once
#include "model/results.h"

enum lap { LAP_MEMORY, LAP_TIME, LAPS };

/* The rounds that have a lap of this kind, unless their number is fixed. */
unsigned race_least_rounds(const struct program *program, enum lap lap);
unsigned race_most_rounds(enum lap lap);

bool race_wants_lap(const struct results *results, enum lap lap, unsigned rounds_done,
                    bool has_time);

/* With so many rows, those that cannot win are dropped. */
static inline bool race_is_crowded(guint rows) { return rows > 6; }
void race_drop(struct results *results, unsigned rounds_done);

static inline bool race_has(const struct entry *entry)
{
    return entry->valid && !entry->usage->dropped;
}
