/* score_view.h - a score in words: how it adds up, and what a course's rules did to it. */
#pragma once
#include "model/results.h"

/* "133/180"; empty if the points are just the index, or there are none. */
const char *score_points_text(const struct results *results, const struct entry *entry);

/* The course's flags, without its folders; NULL if they were ours. */
const char *score_flags_text(const struct entry *entry);

/* Adds the sentences that belong beside the indexes. */
void score_notes(const struct results *results, GPtrArray *notes);
