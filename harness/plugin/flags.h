/* flags.h - the compiler flags that a course has a say in: -D, -U, -I, -O and the word size. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct flags {
    const char *words; /* interned, one a line, and with an -O; an -I is relative to the lab */
    int bits;
};

/* Takes them from the NULL-terminated words of a command that runs in `folder`. `*other` becomes
 * the first word of any other kind, or NULL. */
struct flags flags_take(const char *const *words, const char *folder, const char *home,
                        const char **other);

/* Appends the folders of the -I flags, as absolute paths. `words` may be NULL. */
void flags_add_folders(const char *words, const char *home, GPtrArray *folders);
