/* check.h - the two checking passes. Any fault ends the worker. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

/* The first pass checks addresses and payloads, and measures resident memory if there is no
 * simulated heap. */
void check_payload_pass(const struct op *ops);

/* Its parts, for a pass that is driven from elsewhere. A request writes the first `written` bytes
 * of its block, and check_write more of them; that returns how many were new. */
void check_begin_pass(void);
void check_request(const struct op *ops, uint32_t index, size_t written);
size_t check_write(const struct op *ops, uint32_t slot, size_t written);

struct holding {
    const void *payload;
    size_t written;
};
struct holding check_holding(uint32_t slot);

/* Between the passes: checks the blocks that are still live, and lets them go. */
void check_leftovers(void);

/* The second checks addresses alone, after a second mm_init, and gives the heap's size. */
void check_address_pass(const struct op *ops);

/* Checks the addresses that a timed pass has just returned, one for each request. */
void check_logged_pass(const struct op *ops, void *const *payloads);
