/* abi.h - how an allocator's functions are to be called. Workers include this too. */
#pragma once

/* A row of the tables in plugin/interface.c and worker/interface.c. */
enum interface_id {
    INTERFACE_LAB,  /* mm_malloc and its kin, over the simulated heap */
    INTERFACE_POOL, /* the same, in memory that mm_init_pool is given */
    INTERFACE_LIBC, /* malloc and its kin, preloaded */
    INTERFACE_IDLE, /* functions that do nothing, to time the loop itself */
    INTERFACE_COUNT
};

/* What an allocator's own heap checker returns. */
enum checker { CHECKER_NONE, CHECKER_TEXT, CHECKER_VOID, CHECKER_BOOL, CHECKER_INT };

/* What mm_init returns when it fails. */
enum init_failure { INIT_FAILS_BELOW_ZERO, INIT_FAILS_AT_MINUS_ONE, INIT_FAILS_AT_FALSE };
