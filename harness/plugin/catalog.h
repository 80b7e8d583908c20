/* catalog.h - the allocators that go by name: the bundled ones, then the production ones. */
#pragma once
#include <glib.h>
#include <stdbool.h>

struct catalog_item {
    const char *name, *family, *summary;
    const char *build;          /* bundled: the compiler and flags */
    const char *source, *flags; /* bundled: to build it otherwise, with one flag a line */
    const char *soname;         /* production: its library, or several to try in turn ... */
    const char *package;        /* ... and the Debian package of that */
    const char *variables;      /* production: a regular expression for the "KEY=" that it reads */
};

/* Of struct catalog_item. It lasts as long as the process. */
const GPtrArray *catalog(void);

const struct catalog_item *catalog_find(const char *name);
