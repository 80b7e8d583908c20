/* lab.h - what a course's lab folder says: by its Makefile, its headers, its driver's source and
 * its course file. */
#pragma once
#include "plugin/edition.h"

/* What the user chose that bears on reading a lab. */
struct lab_options {
    int bits;           /* 0: the course's */
    const char *course; /* a course file in place of the folder's own; or NULL */
};

/* Strings are interned, paths are absolute, and lists have one item a line. */
struct lab {
    const char
        *folder; /* NULL when it is no lab: it has no config.h of one, driver or course file */
    int bits;
    struct edition edition; /* its row, with this folder's constants and prototypes */

    const char *flags;   /* as in flags.h; NULL where nothing says */
    const char *source;  /* the allocator that its Makefile builds; or NULL */
    const char *helpers; /* other sources that an allocator may need */

    const char *trace_folder;  /* as it is spelled */
    const char *traces;        /* empty if nothing lists them */
    const char *hidden_traces; /* or NULL */
    bool has_trace_folder;     /* its course file names that folder */
    bool has_driver, allows_negative_init;

    const char *course;            /* the file that was read; or NULL */
    const char *reference_program; /* or NULL */
};

bool lab_read(const char *folder, struct lab_options options, struct lab *lab, GError **error);

/* The folders of its headers, as lent paths. */
GPtrArray *lab_header_folders(const struct lab *lab);

/* Fails, naming the package, if there is no worker of this word size. */
bool lab_require_word_size(int bits, GError **error);
