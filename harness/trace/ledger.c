#include "trace/ledger.h"
#include "util/map.h"
#include "util/text.h"

struct ledger {
    struct map id_at;    /* the live blocks, by address */
    uint64_t *spare_ids; /* there is room for every id */
    size_t spare_count, id_count;
    uint64_t unknown_count, unfreed_count;
};

/* Removes the block at `address`, if there is one. */
static bool take(struct ledger *ledger, uint64_t address, uint64_t *id)
{
    struct map_cell *cell = map_find(&ledger->id_at, address);
    if (!cell->key)
        return false;
    *id = cell->value;
    map_remove(&ledger->id_at, cell);
    return true;
}

static uint64_t new_id(struct ledger *ledger)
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

unsigned ledger_apply(struct ledger *ledger, const struct event *event,
                      struct request requests[LEDGER_MAX_REQUESTS])
{
    unsigned kind = event->kind, count = 0;
    bool is_move = kind == OP_REALLOC || kind == EVENT_RENAME;
    uint64_t old = kind == OP_FREE ? event->address : is_move ? event->old : 0, id = 0;
    bool ends_block = kind == OP_FREE || (kind == OP_REALLOC && old && !event->size);
    if (!event->address && !(ends_block && old))
        return 0;
    bool is_known = old && take(ledger, old, &id);
    if (kind == EVENT_RENAME && !is_known)
        return 0;
    ledger->unknown_count += old && !is_known;
    if (ends_block) {
        if (is_known)
            requests[count++] = release(ledger, kind, id);
        if (kind == OP_FREE || !event->address)
            return count;
    }
    if (ends_block || !is_known)
        id = new_id(ledger);
    struct map_cell *cell = map_find(&ledger->id_at, event->address);
    if (cell->key) {
        ledger->unfreed_count++;
        requests[count++] = release(ledger, OP_FREE, cell->value);
        cell->value = id;
    } else {
        map_fill(&ledger->id_at, cell, event->address, id);
    }
    /* In a trace a realloc to 0 bytes leaves no block, so one that did is a malloc. */
    if (kind != EVENT_RENAME)
        requests[count++] =
            (struct request){kind == OP_REALLOC && !event->size ? OP_MALLOC : kind, id, event->size,
                             kind == OP_MEMALIGN ? valid_alignment(event->old) : 0};
    return count;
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
