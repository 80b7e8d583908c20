/* audit.h - holds a heap to the rules of its layout, between two requests. */
#pragma once
#include "cause/clue.h"
#include "cause/layout.h"

struct audit {
    const struct heap_layout *layout;
    const struct image *image;
    GArray *blocks, *earlier; /* private: this walk's and the last one's */
    GArray *pointers;         /* private: the words outside blocks that have named one */
    GArray *clues;
};

struct audit audit_new(const struct heap_layout *layout, const struct image *image);
void audit_clear(struct audit *audit);
typedef struct audit Audit;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Audit, audit_clear)

/* Call it for each store. */
void audit_note_store(struct audit *audit, const struct access *store);

/* Fills `clues` with what is wrong now. */
void audit_run(struct audit *audit);
