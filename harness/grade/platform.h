/* platform.h - how course platforms name the files of a class's download. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* Strings are lent. */
struct label {
    const char *key;        /* the same for all of one student's files */
    const char *name, *id;  /* the student's */
    const char *assignment; /* if the name holds one that cannot be told from the id for certain */
    const char *file;       /* as the student called it; empty for a folder or a receipt */
    const char *attempt;    /* only the files of the greatest count; empty if all do */
    guint64 order;          /* among those, a greater one came later */
    bool is_late;
};

/* False unless the whole name is one of a platform's. `parent` names the folder that it is in. */
bool platform_label(const char *parent, const char *name, bool is_folder, struct label *label);
