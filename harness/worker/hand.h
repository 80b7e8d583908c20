/* hand.h - what makes the requests of a cold pass, and writes their blocks. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

struct holding {
    char *payload;
    size_t written;
};

/* A request writes the first `written` bytes of its block, and `write` more of them; that returns
 * how many were new. */
struct hand {
    void (*begin)(void);
    void (*request)(const struct op *ops, uint32_t index, size_t written);
    size_t (*write)(const struct op *ops, uint32_t slot, size_t written);
    struct holding (*holding)(uint32_t slot);
};

/* The first is the checker's. The second only touches each page, for a pass that is a repeat. */
extern const struct hand hand_checking, hand_touching;
