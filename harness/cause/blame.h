/* blame.h - from a clue to the lines that may have the bug. A missing statement leaves no store, so
 * it is the lines next to it that are named. */
#pragma once
#include "cause/dossier.h"

void blame_clue(struct dossier *dossier, const struct clue *clue);

/* Where the size of a request's block was worked out. */
void blame_sizing(struct dossier *dossier, struct span request);

/* The last store of a request to the heap, or to anything with `or_static`; or NO_ACCESS. */
uint32_t blame_last_store(const struct dossier *dossier, struct span request, bool or_static);
