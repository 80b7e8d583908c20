/* dry_run.h - how a course builds, from what `make -n` would run. That can run commands too, so it
 * runs confined. */
#pragma once
#include "plugin/flags.h"

/* Paths are absolute, and all is interned. */
struct recipe {
    struct flags allocator, driver; /* as each is compiled */
    const char *source;             /* the allocator that is linked with the driver; or NULL */
    const char *helpers;            /* other sources that it may need, one a line */
};

/* For a folder that has a Makefile. */
bool dry_run(const char *home, struct recipe *recipe, GError **error);
