/* text.h - small strings for messages, paths and cells.
 *
 * A function that returns `const char *` lends it: the string belongs to the thread's innermost
 * TEXT_SCOPE, and goes when that block ends. A struct that outlives the block owns a copy, as a
 * `char *`, or holds a name from text_intern. Strings are compared by their contents. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    guint first_text;
} TextScope;
TextScope text_scope_open(void);
void text_scope_close(TextScope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TextScope, text_scope_close)
#define TEXT_SCOPE G_GNUC_UNUSED g_auto(TextScope) text_scope = text_scope_open()

const char *text_format(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Hands a string from GLib to the scope. NULL stays NULL. */
const char *text_take(char *owned);
static inline const char *text_copy(const char *text) { return text_take(g_strdup(text)); }

/* For the name of an allocator, a trace or a file, which many structs share. It is never freed. */
static inline const char *text_intern(const char *name) { return g_intern_string(name); }

/* Valid UTF-8 with no control characters; what does not qualify becomes U+FFFD. */
const char *text_name(const char *bytes);

/* The same, but newlines and tabs stay. */
const char *text_lines(const char *bytes);

/* As text_name, but odd bytes are written as in a URL, so that names stay distinct. */
const char *text_escaped(const char *bytes);

/* One word of a shell command, quoted only if it has to be. */
const char *text_shell_word(const char *bytes);

/* The three of `names` that are spelt most like `name`, with commas. */
const char *text_nearest(const GPtrArray *names, const char *name);

/* A list of strings as one; and the lines of a text, which may be NULL, as a list of lent ones. */
const char *text_join(const GPtrArray *list, const char *separator);
GPtrArray *text_split_lines(const char *text);

const char *text_count(uint64_t count); /* 1,234,567 */
const char *text_size(uint64_t bytes);  /* 1.2 MiB */

/* Parses a whole number of bytes such as 4096, 64K, 20M, 20MiB or 1G. */
bool text_parse_size(const char *text, uint64_t *bytes);

/* `name`, or "name#2" and so on if `taken` has it. The result is interned, and added to that set of
 * strings. */
const char *text_distinct(GHashTable *taken, const char *name);

/* "1 trace" or "1,200 traces". */
const char *text_counted(uint64_t count, const char *noun);
