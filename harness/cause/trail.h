/* trail.h - what can be said of a fault from its own request: the words that it read, and who wrote
 * them. Reads prove nothing by themselves, so this only explains a fault that is known. */
#pragma once
#include "cause/dossier.h"

/* Each names its suspects and returns the cause, or returns NULL. */
const char *trail_of_realloc(struct dossier *dossier);
const char *trail_of_reads(struct dossier *dossier);
