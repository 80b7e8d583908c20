/* file_name.h - what the name of a handed-in file says: its type, and which copy it is. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define FILE_NAME_ARCHIVE "zip|tar|tgz|tbz2?|txz|tar\\.(gz|bz2|xz|zst)"

/* The files whose contents matter, as a regular expression that ignores case. */
#define FILE_NAME_WANTED "\\.([ch](\\.txt)?|" FILE_NAME_ARCHIVE ")$"

enum file_type { FILE_OTHER, FILE_SOURCE, FILE_HEADER, FILE_ARCHIVE };

/* Strings are lent. For "mm (2).c.txt": */
struct file_name {
    enum file_type type;  /* a source */
    const char *bare;     /* "mm (2)" */
    const char *plain;    /* "mm (2).c" */
    const char *original; /* "mm.c" */
    int64_t version;      /* 2. With no number it is -1 */
};

/* A number counts as in mm-1.c, mm_10.c, mm_v2.c, "mm (2).c" and 3_mm.c. */
struct file_name file_name_parse(const char *name);

/* What a system or a tool leaves behind, such as __MACOSX. */
bool file_name_is_litter(const char *name);
