/* edition.h - the editions of the malloc lab: interface, heap, scoring and standard traces. */
#pragma once
#include "model/scoring.h"

struct edition {
    const struct scoring *stock; /* the edition's own constants */
    struct scoring scoring;      /* those in force; set in a copy from edition_copy */
    const char *summary;
    const char *marker; /* a macro of its config.h that no later row's has */
    bool init_returns_bool, sbrk_takes_int;
    bool frees_null;       /* its handout promises that mm_free(NULL) does nothing */
    bool heap_from_malloc; /* its base is then just past a page start */
    uint64_t heap_address; /* 0: anywhere */
    const char *traces;    /* the standard list, separated by spaces */
};

/* Ends with a row that has no `stock`. */
extern const struct edition editions[];

const struct edition *edition_find(const char *name, GError **error);
const struct edition *edition_default(void);

/* A row with its stock scoring in force, to be changed by a folder or by options. */
struct edition edition_copy(const struct edition *row);

/* Refuses the editions whose interface is another one: Utah's by what a library calls, and MIT's by
 * what it defines. */
bool edition_is_supported(const GPtrArray *exports, const GPtrArray *imports, GError **error);
bool edition_refuse_mit(GError **error);
