/* traceset.h - the traces of a run: those that were chosen, else the course's, else ours. */
#pragma once
#include "measure/choices.h"
#include "plugin/lab.h"

struct traceset {
    GPtrArray *list;           /* it owns them */
    const char *name;          /* interned */
    bool are_stand_ins;        /* no one chose them, and they are no course's own */
    const char *absent_hidden; /* one that the course file hides and that is not here; or NULL */
};

/* `labs` are the run's lab folders, as struct lab. */
bool traceset_load(struct traceset *set, const GPtrArray *labs, const char *own_folder,
                   const struct edition *edition, const struct choices *choices, GError **error);

/* The course's list: the first lab folder's, else the edition's. */
GStrv traceset_standard_names(const GPtrArray *labs, const struct edition *edition);
