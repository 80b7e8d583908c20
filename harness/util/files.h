/* files.h - where things are, and writing that never leaves half a file. Paths are interned. */
#pragma once
#include "util/text.h"
#include <glib.h>
#include <stdbool.h>

#define path_join(...) text_take(g_build_filename(__VA_ARGS__, NULL))
const char *path_folder(const char *path);
const char *path_base(const char *path);

/* Absolute, with links resolved as far as the path exists. */
const char *path_absolute(const char *path);
const char *path_relative(const char *path, const char *folder);

bool path_is_file(const char *path);
bool path_is_folder(const char *path);

/* Our own files, found from the running command, so any prefix works and so does the build tree. */
const char *path_in_lib(const char *name);   /* workers, allocators, the recorder */
const char *path_in_share(const char *name); /* traces, plot scripts */
const char *path_of_headers(void);

/* A folder's entries that are not hidden, in natural order. */
GPtrArray *folder_list(const char *folder, GError **error);

/* Removes a folder and all in it, following no link. */
void folder_remove(const char *folder);

/* Call these before long work. The first makes the folder if it is missing. */
bool folder_prepare_output(const char *folder, GError **error);
bool file_prepare_output(const char *path, GError **error);

/* Replaces the file atomically. A device or pipe, such as /dev/stdout, is written directly. */
bool file_write(const char *path, const char *bytes, size_t length, GError **error);
