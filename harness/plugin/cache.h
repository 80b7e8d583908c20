/* cache.h - files that can be made again. Any of them may be deleted or damaged at any time. */
#pragma once
#include <glib.h>
#include <stdbool.h>

/* A folder in the cache, made if it is missing. */
const char *cache_folder(const char *name, GError **error);

/* Makes the file hold exactly these bytes, unless it does already. */
bool cache_keep(const char *path, const char *bytes, size_t length, GError **error);

/* Moves an ELF file into the cache, with a checksum after its end, where no reader looks. */
bool cache_store_object(const char *fresh, const char *path, GError **error);

/* Whether such a file is there, and whole. */
bool cache_has_object(const char *path);

/* Sets the error from errno, and is false. */
bool cache_cannot_write(const char *path, GError **error);
