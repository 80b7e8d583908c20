/* scratch.h - unpacks archives, each in the sandbox and into a folder of its own. The folders go
 * when the grader ends, or else when the next one starts. */
#pragma once
#include "util/sandbox.h"

struct scratch {
    enum trust trust;
    const char *folder; /* private, and made when it is first needed */
    int lock;
};

void scratch_clear(struct scratch *scratch);

enum archive_kind { ARCHIVE_OF_CLASS, ARCHIVE_OF_STUDENT };

struct unpacked {
    const char *folder; /* interned. Only its sources and archives have their contents */
    char *failure;      /* what is wrong with the archive as a whole, as "is damaged"; or NULL */

    /* By path: a sentence on a file that could not be unpacked, there or further down. */
    GHashTable *troubles;
};

void unpacked_clear(struct unpacked *unpacked);
typedef struct unpacked Unpacked;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unpacked, unpacked_clear)

/* Any thread may call it. The machine's trouble ends the program. */
struct unpacked scratch_unpack(struct scratch *scratch, const char *archive,
                               enum archive_kind kind);
