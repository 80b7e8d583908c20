/* warnings.h - the compiler's warnings that can explain a fault. */
#pragma once
#include "cause/dossier.h"

enum warning_weight {
    WARNINGS_GRAVE, /* nearly always a bug */
    WARNINGS_ALL,
};

/* Names the lines of the allocator's own file as suspects, and returns a cause; or NULL. */
const char *warnings_blame(struct dossier *dossier, enum warning_weight weight);
