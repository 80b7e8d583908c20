/* collect.h - finds and loads the set of traces for a run. */
#pragma once
#include "trace/trace.h"

#define SUITE_DEFAULT "lab"

/* Each of these appends lent paths to `paths`. */

/* The NULL-terminated `standard` names, in that order, if the folder has them all; otherwise every
 * trace in it, by name. */
bool collect_folder(const char *folder, char **standard, GPtrArray *paths, GError **error);
bool collect_suite(const char *suite, GPtrArray *paths, GError **error);

/* The `names` from the first of the NULL-terminated `folders` that has them all. Otherwise it
 * returns a name that is missing. */
const char *collect_listed(const char *const *folders, char **names, GPtrArray *paths);

/* The bundled suites' names. */
GPtrArray *collect_suite_names(void);

/* Reads the files on every core and appends them, under distinct names, to `traces`. */
bool collect_load(const GPtrArray *paths, GPtrArray *traces, GError **error);
