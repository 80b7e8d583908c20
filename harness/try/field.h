/* field.h - the rows of a trial: which allocators, and the library that puts each under a program.
 */
#pragma once
#include "measure/inputs.h"
#include "util/output.h"

struct contender {
    const struct plugin *plugin;
    struct entry *entry; /* in the results */
    const char *library; /* interned, with links resolved; NULL if it failed already */
    const char *preload; /* interned; NULL for glibc, in a program that uses it by itself */
};

/* Adds the plugins that the user named, or else every production allocator. */
bool field_choose(struct inputs *inputs, const struct choices *choices, GError **error);

/* Puts plain glibc first, adding it if need be, and builds them all. */
bool field_build(struct inputs *inputs, GError **error);

/* Adds a row to the results for each plugin. One that does not build, or that faults in a short
 * replay, is a failed row. Returns a list that owns its contenders. */
GPtrArray *field_enter(const struct inputs *inputs, struct results *results, GError **error);

/* A copy of our own, with the allocator in it. `first` is a library to preload before it, or NULL.
 */
GStrv contender_environment(const struct contender *contender, const char *first);

/* The shell command that runs the program in that environment. */
const char *contender_line(const struct contender *contender, const struct program *program);

/* For the libraries that the adapter made: checks that `folder` can take them; and copies them. */
bool field_prepare_keeping(const GPtrArray *contenders, const char *folder, GError **error);
bool field_keep(const GPtrArray *contenders, const char *folder, GError **error);
