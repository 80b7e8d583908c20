/* turns.h - puts events that threads made at the same moment into longer turns.
 *
 * Threads on several cores alternate at almost every call, in an order that is mere chance, and a
 * replay would do little but switch between them. Each thread's own events keep their order, and so
 * do all events of one address. */
#pragma once
#include "trace/event.h"

enum { TURNS_MAX_EVENTS = 4096 };

struct threads_event {
    struct event event;
    uint32_t thread;
};

struct turns *turns_new(void);
void turns_free(struct turns *turns);

/* Returns the indexes of `count` events in their new order, until the next call. */
const uint16_t *turns_arrange(struct turns *turns, const struct threads_event *events,
                              unsigned count);
