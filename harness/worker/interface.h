/* interface.h - all that a worker does differently for each set of functions. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

struct range {
    uint64_t start, bytes;
};

/* An operation that is NULL does nothing. */
struct interface {
    void (*prepare)(void);    /* before the worker is limited */
    void (*load)(void);       /* fills in `allocator` */
    void (*unload)(void);     /* leaves all as `prepare` did; NULL if that cannot be done */
    void (*begin_pass)(void); /* starts the allocator on an empty heap */

    struct range (*reach)(void);  /* where a payload could ever lie */
    struct range (*room)(void);   /* where one may lie now */
    size_t natural_alignment;     /* that any block this large must have, beyond the job's; or 0 */
    bool repeats_addresses;       /* from pass to pass, so that a timed one can be held to them */
    bool may_lack_realloc;        /* its malloc and free then stand in */
    bool frees_leftovers;         /* blocks that the trace left live do not go with the heap */
    void (*on_null)(size_t size); /* gives up if the machine is to blame */

    /* Each sets or updates mailbox->footprint_bytes. */
    void (*begin_counting)(void);
    void (*count_request)(uint32_t index, size_t next_block_bytes); /* in the payload pass */
    void (*count_address_pass)(void);
    bool counts_private_memory; /* so ours must be shared memory */
};

extern const struct interface interface_lab, interface_pool, interface_libc;

/* The job's, set before anything else is done. */
extern struct interface interface;
void interface_choose(enum interface_id id);
