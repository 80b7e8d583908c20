#include "record/turns.h"
#include "util/random.h"
#include <glib.h>

enum { ADDRESSES_LOG2 = 18, THREADS = 256, FEW_SWITCHES = 16, NONE = UINT16_MAX };

/* Turns are numbered on from call to call, so that the tables never need clearing. Addresses or
 * threads that share a cell only make for more turns. */
struct turns {
    uint32_t first, count;
    uint32_t latest_of_address[1 << ADDRESSES_LOG2], latest_of_thread[THREADS];
    struct turn {
        uint32_t thread;
        uint16_t head, tail;
    } list[TURNS_MAX_EVENTS];
    uint16_t next[TURNS_MAX_EVENTS], order[TURNS_MAX_EVENTS];
};

struct turns *turns_new(void)
{
    struct turns *turns = g_new0(struct turns, 1);
    turns->first = 1;
    return turns;
}

void turns_free(struct turns *turns) { g_free(turns); }

static uint32_t *latest_of(struct turns *turns, uint64_t address)
{
    return &turns->latest_of_address[address * RANDOM_STEP >> (64 - ADDRESSES_LOG2)];
}

/* An event joins its thread's latest turn, unless a later one has used its address. */
static void place(struct turns *turns, const struct threads_event *item, uint16_t index)
{
    const struct event *event = &item->event;
    bool has_old = event->old && event->kind != OP_MEMALIGN;
    uint32_t *of_address = latest_of(turns, event->address);
    uint32_t *of_old = has_old ? latest_of(turns, event->old) : of_address;
    uint32_t *own = &turns->latest_of_thread[item->thread % THREADS];
    turns->next[index] = NONE;
    if (*own >= MAX(turns->first, MAX(*of_address, *of_old)) &&
        turns->list[*own - turns->first].thread == item->thread) {
        struct turn *turn = &turns->list[*own - turns->first];
        turns->next[turn->tail] = index;
        turn->tail = index;
    } else {
        turns->list[turns->count] = (struct turn){item->thread, index, index};
        *own = turns->first + turns->count++;
    }
    *of_address = *of_old = *own;
}

const uint16_t *turns_arrange(struct turns *turns, const struct threads_event *events,
                              unsigned count)
{
    unsigned switches = 0;
    for (unsigned i = 0; i < count; i++) {
        switches += i && events[i].thread != events[i - 1].thread;
        turns->order[i] = (uint16_t)i;
    }
    if (switches <= FEW_SWITCHES || turns->first > UINT32_MAX / 2)
        return turns->order;
    for (unsigned i = 0; i < count; i++)
        place(turns, &events[i], (uint16_t)i);
    uint16_t *at = turns->order;
    for (uint32_t turn = 0; turn < turns->count; turn++)
        for (uint16_t i = turns->list[turn].head; i != NONE; i = turns->next[i])
            *at++ = i;
    turns->first += turns->count;
    turns->count = 0;
    return turns->order;
}
