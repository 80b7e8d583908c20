/* interface.h - all that depends on which set of functions an allocator exports. */
#pragma once
#include "model/results.h"
#include "plugin/abi.h"
#include "trace/op.h"

struct object;
struct plugin;

struct interface {
    enum interface_id id;
    const char *functions[OP_KINDS]; /* what serves each kind of request */
    const char *init;                /* what starts it on an empty heap, or NULL */
    enum basis basis;

    /* It works on our simulated heap, under a course's rules: a limit, an alignment, an index, and
     * the same addresses in every pass. Otherwise it asks the system, and keeps to the C standard.
     */
    bool has_simulated_heap;

    /* Fills in what else is known of a plugin whose library has the functions. */
    bool (*inspect)(struct plugin *plugin, const struct object *library, GError **error);
};

extern const struct interface interface_lab, interface_pool, interface_libc, interface_idle;

/* The one that a library has the functions of, or else the lab's. */
const struct interface *interface_of(const GPtrArray *exports);

/* A function that it needs and `exports` lacks, or NULL. */
const char *interface_missing(const struct interface *interface, const GPtrArray *exports);
