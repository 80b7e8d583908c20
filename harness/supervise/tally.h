/* tally.h - the steps that an allocator which was built for counting takes on one pass. */
#pragma once
#include "supervise/subject.h"

/* A place in the code. */
struct site {
    uint64_t offset;
    uint64_t steps, steps_by_kind[OP_KINDS]; /* the first includes those of mm_init */
    uint64_t copied_bytes;
};

struct tally {
    uint64_t steps, copied_bytes;
    GArray *sites; /* those that ran */
};

/* NULL if this build does not serve the trace. */
struct tally *tally_make(struct subject subject);

void tally_free(struct tally *tally);
typedef struct tally Tally;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)
