/* lab.h - what a course's lab folder says. The C compiler reads its headers; no Makefile is run. */
#pragma once
#include "plugin/edition.h"

struct lab {
    const char *folder; /* NULL when the folder is no lab: it has no config.h of one */
    int bits;
    struct edition edition;   /* its row, with this folder's constants and prototypes */
    const char *trace_folder; /* TRACEDIR, as it is spelled */
    const char *traces;       /* its list, one name a line */
};

/* `bits` is 0 to take the Makefile's word size. */
bool lab_read(const char *folder, int bits, struct lab *lab, GError **error);

/* Fails, naming the package, if there is no worker of this word size. */
bool lab_require_word_size(int bits, GError **error);
