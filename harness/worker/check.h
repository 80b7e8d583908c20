/* check.h - the two checking passes. Any fault ends the worker. */
#pragma once
#include "worker/protocol.h"

/* The first pass checks addresses and payloads, and measures resident memory if there is no
 * simulated heap. */
void check_payload_pass(const struct op *ops);

/* Between the passes: checks the blocks that are still live, and lets them go. */
void check_leftovers(void);

/* The second checks addresses alone, after a second mm_init, and gives the heap's size. */
void check_address_pass(const struct op *ops);

/* Checks the addresses that a timed pass has just returned, one for each request. */
void check_logged_pass(const struct op *ops, void *const *payloads);
