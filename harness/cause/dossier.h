/* dossier.h - all that is known of one fault, and the suspects so far. Private to this layer. */
#pragma once
#include "cause/clue.h"
#include "cause/layout.h"
#include "cause/source.h"

struct dossier {
    const struct observation *seen;
    const struct image *image; /* as the replay ended */
    const struct heap_layout *layout;
    struct source *source;
    struct fault *fault;         /* gets the suspects */
    GArray *named;               /* their places */
    const char *file, *warnings; /* its name, and what the compiler says of it */
};

/* The accesses of one request: [first, end). */
struct span {
    uint32_t first, end;
};

struct span dossier_span(const struct dossier *dossier, uint32_t moment);

/* Each adds a suspect, unless there are three already or one next to it. NULL, line 0 and NO_ACCESS
 * add none. The message follows "in FUNCTION, ". */
void dossier_name(struct dossier *dossier, const struct place *place, uint32_t op,
                  const char *message);
void dossier_name_access(struct dossier *dossier, uint32_t access, const char *message);
void dossier_name_caller(struct dossier *dossier, uint32_t access);

/* "heap+16"; "mm.c:55, in coalesce", with the request if that is not `op`; "request 1 ("f 0")". */
const char *dossier_address(const struct dossier *dossier, uint64_t address);
const char *dossier_writer(const struct dossier *dossier, uint32_t access, uint32_t op);
const char *dossier_request(const struct dossier *dossier, uint32_t op);
