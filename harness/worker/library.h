/* library.h - the job's shared object. What cannot be loaded or found is a `build` fault. */
#pragma once
#include <link.h>

const struct link_map *library_open(void);
/* The same for a library that may be the process's own source of `name` already. It is then not
 * opened, since that would call it: one block more can change what it does with a whole trace. */
void library_open_provider(const char *name);

void library_close(void);

/* A symbol of the library's own. The first gives NULL if there is none. */
void *library_find(const char *name);
void *library_require(const char *name);
