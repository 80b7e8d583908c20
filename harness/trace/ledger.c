#include "trace/ledger.h"
#include "util/map.h"
#include "util/text.h"

#define VACANT UINT64_MAX
enum { SPARE_CELLS = 1 << 14 };

struct ledger {
    /* Ids by address. An address is soon used again, so its cell stays, VACANT, until there are
     * many. */
    struct map id_at;
    uint64_t *spare_ids; /* there is room for every id */
    size_t spare_count, id_count;
    uint64_t unknown_count, unfreed_count;
};

/* Removes the block at `address`, if there is one. */
static inline bool take(struct ledger *ledger, uint64_t address, uint64_t *id)
{
    struct map_cell *cell = map_find(&ledger->id_at, address);
    if (!cell->key || cell->value == VACANT)
        return false;
    *id = cell->value;
    cell->value = VACANT;
    return true;
}

static inline uint64_t new_id(struct ledger *ledger)
{
    size_t count = ledger->id_count;
    if (ledger->spare_count)
        return ledger->spare_ids[--ledger->spare_count];
    if (!(count & (count - 1)))
        ledger->spare_ids = g_renew(uint64_t, ledger->spare_ids, 2 * count + 1);
    return ledger->id_count++;
}

static struct request release(struct ledger *ledger, enum op_kind kind, uint64_t id)
{
    ledger->spare_ids[ledger->spare_count++] = id;
    return (struct request){.kind = kind, .id = id};
}

/* As glibc's memalign rounds it. */
static uint64_t valid_alignment(uint64_t alignment)
{
    return alignment <= 1 ? 1
                          : UINT64_C(1) << g_bit_storage(MIN(alignment, TRACE_MAX_ALIGNMENT) - 1);
}

/* As take(), but a block that is not there counts as a gap. */
static inline bool take_expected(struct ledger *ledger, uint64_t address, uint64_t *id)
{
    bool is_known = take(ledger, address, id);
    ledger->unknown_count += !is_known;
    return is_known;
}

static void drop_vacant(struct map *map)
{
    for (size_t i = 0; i <= map->mask; i++)
        while (map->cells[i].key && map->cells[i].value == VACANT)
            map_remove(map, &map->cells[i]);
}

/* Each function from here to ledger_apply() writes requests at `out`, and returns how many. */

/* Puts block `id` at `address`. A block that is still there is freed. */
static inline unsigned place(struct ledger *ledger, uint64_t address, uint64_t id,
                             struct request *out)
{
    struct map_cell *cell = map_find(&ledger->id_at, address);
    if (!cell->key) {
        map_fill(&ledger->id_at, cell, address, id);
        if (ledger->id_at.count > ledger->id_count + ledger->id_count / 2 + SPARE_CELLS)
            drop_vacant(&ledger->id_at);
        return 0;
    }
    if (cell->value == VACANT) {
        cell->value = id;
        return 0;
    }
    ledger->unfreed_count++;
    *out = release(ledger, OP_FREE, cell->value);
    cell->value = id;
    return 1;
}

static inline unsigned apply_free(struct ledger *ledger, enum op_kind kind, uint64_t address,
                                  struct request *out)
{
    uint64_t id = 0;
    if (!address || !take_expected(ledger, address, &id))
        return 0;
    *out = release(ledger, kind, id);
    return 1;
}

static inline unsigned apply_allocation(struct ledger *ledger, enum op_kind kind,
                                        const struct event *event, struct request *out)
{
    if (!event->address)
        return 0;
    uint64_t id = new_id(ledger);
    uint64_t alignment = kind == OP_MEMALIGN ? valid_alignment(event->old) : 0;
    unsigned count = place(ledger, event->address, id, out);
    out[count] = (struct request){kind, id, event->size, alignment};
    return count + 1;
}

/* In a trace a realloc to 0 bytes leaves no block, so one that did is also a malloc. */
static unsigned apply_realloc_to_zero(struct ledger *ledger, const struct event *event,
                                      struct request *out)
{
    unsigned count = apply_free(ledger, OP_REALLOC, event->old, out);
    return count + apply_allocation(ledger, OP_MALLOC, event, out + count);
}

static unsigned apply_realloc(struct ledger *ledger, const struct event *event, struct request *out)
{
    uint64_t id = 0;
    if (!event->address)
        return 0;
    if (!event->old || !take_expected(ledger, event->old, &id))
        id = new_id(ledger);
    unsigned count = place(ledger, event->address, id, out);
    out[count] = (struct request){OP_REALLOC, id, event->size, 0};
    return count + 1;
}

static unsigned apply_rename(struct ledger *ledger, const struct event *event, struct request *out)
{
    uint64_t id = 0;
    if (!event->address || !event->old || !take(ledger, event->old, &id))
        return 0;
    return place(ledger, event->address, id, out);
}

unsigned ledger_apply(struct ledger *ledger, const struct event *event,
                      struct request requests[LEDGER_MAX_REQUESTS])
{
    switch ((unsigned)event->kind) {
    case OP_FREE:
        return apply_free(ledger, OP_FREE, event->address, requests);
    case OP_REALLOC:
        return event->size ? apply_realloc(ledger, event, requests)
                           : apply_realloc_to_zero(ledger, event, requests);
    case EVENT_RENAME:
        return apply_rename(ledger, event, requests);
    default:
        return apply_allocation(ledger, event->kind, event, requests);
    }
}

bool ledger_find(const struct ledger *ledger, uint64_t address, uint64_t *id)
{
    const struct map_cell *cell = map_find(&ledger->id_at, address);
    *id = cell->value;
    return cell->key && cell->value != VACANT;
}

void ledger_prefetch(const struct ledger *ledger, uint64_t address)
{
    map_prefetch(&ledger->id_at, address);
}

void ledger_describe_gaps(const struct ledger *ledger, GString *text)
{
    if (ledger->unknown_count)
        g_string_append_printf(text,
                               "frees and reallocs of blocks from before the start: %s; the frees "
                               "are left out, and the reallocs allocate\n",
                               text_count(ledger->unknown_count));
    if (ledger->unfreed_count)
        g_string_append_printf(text, "frees supplied because an address was handed out again: %s\n",
                               text_count(ledger->unfreed_count));
}

struct ledger *ledger_new(void)
{
    struct ledger *ledger = g_new0(struct ledger, 1);
    map_init(&ledger->id_at);
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    map_clear(&ledger->id_at);
    g_free(ledger->spare_ids);
    g_free(ledger);
}
