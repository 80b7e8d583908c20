/* story.h - a clue in a student's terms. */
#pragma once
#include "cause/dossier.h"

/* What is wrong, as indented lines. */
const char *story_of_clue(const struct dossier *dossier, const struct clue *clue);

/* When it went wrong, and how sure that is; then the above. */
const char *story_of_cause(const struct dossier *dossier, const struct clue *clue);
