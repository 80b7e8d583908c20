/* text.h - small strings. Each result is interned: it lasts as long as the process and is never
 * freed, so structs that hold these can be copied freely. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

const char *text_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Interns a string from GLib and frees it. NULL stays NULL. */
const char *text_take(char *owned);

/* Valid UTF-8 with no control characters; what does not qualify becomes U+FFFD. */
const char *text_name(const char *bytes);

/* The same, but newlines and tabs stay. */
const char *text_lines(const char *bytes);

/* One word of a shell command, quoted only if it has to be. */
const char *text_shell_word(const char *bytes);

const char *text_count(uint64_t count); /* 1,234,567 */
const char *text_size(uint64_t bytes);  /* 1.2 MiB */

/* Parses a whole number of bytes such as 4096, 64K, 20M, 20MiB or 1G. */
bool text_parse_size(const char *text, uint64_t *bytes);

/* `name`, or "name#2" and so on if `taken` has it. The result is added to `taken`. */
const char *text_distinct(GHashTable *taken, const char *name);

/* "1 trace" or "1,200 traces". */
const char *text_counted(uint64_t count, const char *noun);
