/* layout.h - where people keep a lab's files. Every path that is returned is absolute. */
#pragma once
#include <glib.h>
#include <stdbool.h>

#define COURSE_FILE "course.ini"

/* The folder of the lab that a source in `folder` belongs to: that one, or the one above src/. */
const char *layout_home_of_source(const char *folder);

/* The same for a folder that was named, which may also have the lab in its one such subfolder. */
const char *layout_home_of_folder(const char *folder);

/* A file in `home`, its src/ or its include/; or NULL. */
const char *layout_find(const char *home, const char *name);

/* Those of the three that exist. */
GPtrArray *layout_places(const char *home);

const char *layout_makefile(const char *home); /* or NULL */

/* The allocators of a folder that was named: its mm.c, or else every mm*.c that is one, and
 * `linked` if that is not NULL. */
GPtrArray *layout_sources(const char *folder, const char *home, const char *linked);

/* Whether a C file defines a function of this name, as far as can be told without compiling it. */
bool layout_defines(const char *path, const char *function);

/* The folders where a lab's traces may be, likeliest first, and then NULL. */
GPtrArray *layout_trace_folders(const char *home, const char *named);

/* The traces/ or tracefiles/ of `home` if that has a trace, or else, with `or_beside`, `home`
 * itself if it has; or NULL. */
const char *layout_own_traces(const char *home, bool or_beside);

/* The names in a file's #include lines, as lent strings. */
GPtrArray *layout_includes(const GString *text);
