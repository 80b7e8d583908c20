#include "record/turns.h"
#include "util/random.h"
#include <glib.h>
#include <stddef.h>
#include <string.h>

enum { CELLS_LOG2 = 15, THREADS = 256, FEW_SWITCHES = 16, NONE = UINT16_MAX };

/* Turns count from 1. Addresses with one tag, or threads that share a cell, only make for more. */
struct turns {
    struct cell {
        uint16_t tag, latest; /* the turn that last used this address; 0 for an empty cell */
    } cells[1 << CELLS_LOG2];
    uint16_t latest_of_thread[THREADS];
    uint16_t count;
    struct turn {
        uint32_t thread;
        uint16_t head, tail;
    } list[TURNS_MAX_EVENTS + 1];
    uint16_t next[TURNS_MAX_EVENTS], order[TURNS_MAX_EVENTS];
};

struct turns *turns_new(void) { return g_new(struct turns, 1); }
void turns_free(struct turns *turns) { g_free(turns); }

static inline uint16_t *latest_of(struct turns *turns, uint64_t address)
{
    uint64_t hash = address * RANDOM_STEP;
    uint16_t tag = (uint16_t)(hash >> 32);
    size_t at = hash >> (64 - CELLS_LOG2);
    while ((turns->cells[at].latest != 0) & (turns->cells[at].tag != tag))
        at = (at + 1) % G_N_ELEMENTS(turns->cells);
    turns->cells[at].tag = tag;
    turns->cells[at].latest = MAX(turns->cells[at].latest, 1);
    return &turns->cells[at].latest;
}

/* An event joins its thread's latest turn, unless a later one has used its address. */
static void place(struct turns *turns, const struct threads_event *item, uint16_t index)
{
    const struct event *event = &item->event;
    bool has_old = event->old && event->kind != OP_MEMALIGN;
    uint16_t *of_address = latest_of(turns, event->address);
    uint16_t *of_old = has_old ? latest_of(turns, event->old) : of_address;
    uint16_t *own = &turns->latest_of_thread[item->thread % THREADS];
    turns->next[index] = NONE;
    if (*own >= MAX(*of_address, *of_old) && turns->list[*own].thread == item->thread) {
        turns->next[turns->list[*own].tail] = index;
        turns->list[*own].tail = index;
    } else {
        *own = ++turns->count;
        turns->list[*own] = (struct turn){item->thread, index, index};
    }
    *of_address = *of_old = *own;
}

const uint16_t *turns_arrange(struct turns *turns, const struct threads_event *events,
                              unsigned count)
{
    unsigned switches = 0;
    for (unsigned i = 1; i < count && switches <= FEW_SWITCHES; i++)
        switches += events[i].thread != events[i - 1].thread;
    if (switches <= FEW_SWITCHES) {
        for (unsigned i = 0; i < count; i++)
            turns->order[i] = (uint16_t)i;
        return turns->order;
    }
    memset(turns, 0, offsetof(struct turns, list));
    for (unsigned i = 0; i < count; i++)
        place(turns, &events[i], (uint16_t)i);
    uint16_t *at = turns->order;
    for (uint16_t turn = 1; turn <= turns->count; turn++)
        for (uint16_t i = turns->list[turn].head; i != NONE; i = turns->next[i])
            *at++ = i;
    return turns->order;
}
