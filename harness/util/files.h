/* files.h - where things are, and writing that never leaves half a file. Paths are lent, as in
 * text.h. */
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

bool path_is_same(const char *one, const char *other); /* once both are absolute */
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

/* Makes the folder if it is missing, and fails unless files can be made in it. */
bool folder_prepare_output(const char *folder, GError **error);
bool folder_is_writable(const char *folder);

/* All of a file, or NULL with errno set. A shortage of the machine ends the program instead. */
GString *file_read(const char *path);

/* Replaces the file atomically, whatever it holds. For users' folders, see output.h. */
bool file_replace(const char *path, const char *bytes, size_t length, GError **error);

/* Sets the error from errno, and is false. */
bool file_cannot_write(const char *path, GError **error);

/* write(), until all is written or errno says why not. */
bool file_write_all(int fd, const void *bytes, size_t length);
