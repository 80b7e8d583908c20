/* roster.h - who is in a class's download, and which of its entries are whose. */
#pragma once
#include "grade/scratch.h"
#include "grade/submission.h"

struct download {
    const char *path;           /* a folder or an archive */
    bool is_one;                /* it is one student's, and not a class's */
    const char *output;         /* where the grades go */
    const char *const *ignored; /* folders that are no student's; ends with NULL */
};

/* A submission for each student, with its name, folder and uploads. The list owns them. */
GPtrArray *roster_find(const struct download *download, struct scratch *scratch, GError **error);
