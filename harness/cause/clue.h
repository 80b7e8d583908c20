/* clue.h - one sign that an allocator has gone wrong. */
#pragma once
#include "cause/image.h"

/* Of those from one request, an earlier kind is nearer to the cause. */
enum clue_kind {
    CLUE_NONE,
    CLUE_OVERRUN,       /* of an array; `amount` is the index */
    CLUE_NOT_RESET,     /* a static variable keeps what an earlier pass left */
    CLUE_TIGHT,         /* `block`, of `amount` bytes, cannot hold its payload and tags */
    CLUE_TINY,          /* free `block`, of `amount` bytes, cannot hold its links and tags */
    CLUE_USED_LISTED,   /* `block` was handed out, and stayed on its list */
    CLUE_LISTED_TWICE,  /* `block` */
    CLUE_MERGED_LISTED, /* `block` has taken in `other` */
    CLUE_IN_PAYLOAD,    /* a store at `other`, in `block`, which request `amount` sized */
    CLUE_OUTSIDE,       /* a store at `other` */
    CLUE_FOOTER,        /* `block` has a header of `amount`, and a footer of `other` */
    CLUE_MARKED_FREE,   /* `block` is live */

    CLUE_COVERS_LIVE,  /* `block`, of `amount` bytes, reaches over the live block `other` */
    CLUE_NO_NEXT,      /* `block`, of `amount` bytes, leads to no header */
    CLUE_BELOW_FLAG,   /* `block` is wrong about the one below it */
    CLUE_DEAD_LINK,    /* `block` links to `other`, which is no free block */
    CLUE_SELF_LINK,    /* `block` */
    CLUE_BACK_LINK,    /* `block` links to `other`, which does not link back */
    CLUE_UNSET_LINK,   /* `block` */
    CLUE_DEAD_POINTER, /* a variable or table holds `other`, which is no such block any more */
    CLUE_KINDS
};

enum { CLUE_WORDS = 2 };

struct clue {
    enum clue_kind kind;
    uint64_t block, other, amount;

    uint64_t stale[CLUE_WORDS]; /* the words that mislead when read. With none, it is harm itself */
    uint32_t writers[CLUE_WORDS]; /* of the words that disagree; or NO_ACCESS */
    /* For a link or pointer, `amount` is the block that may have been mishandled. */
    uint32_t claimer; /* wrote the header that covers it now */
    bool was_free;    /* before this request */

    uint32_t moment; /* the access at which it was found */
    bool has_misled;
};
