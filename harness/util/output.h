/* output.h - every file that a user sees is written here, under one rule: bench replaces only what
 * it wrote. An output never replaces an input of the same command, or a file of another kind. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct output_kind {
    const char *noun;    /* "a trace" */
    const char *opening; /* a regular expression for the first bytes of one that we wrote */
};

/* Marks a file as an input, by whatever name or link it is reached later. Readers call this. */
void output_spare(const char *path);

/* The same for all that a user's command may read: its input, and files among its arguments. */
void output_spare_arguments(char *const *argv);

/* Whether the file is there and begins as our files of this kind do, compressed or not. */
bool output_is_ours(const char *path, const struct output_kind *kind);

/* Fails unless the path is free, an empty file, a device or pipe, or ours and no input. */
bool output_check(const char *path, const struct output_kind *kind, GError **error);

/* The same, and that the file can be made. Call it once the inputs are read, before long work. */
bool output_prepare(const char *path, const struct output_kind *kind, GError **error);

/* Checks again, then replaces the file atomically, keeping its mode and owner. */
bool output_write(const char *path, const struct output_kind *kind, const GString *bytes,
                  GError **error);

/* Removes the file if it is ours and no input. */
void output_remove(const char *path, const struct output_kind *kind);
