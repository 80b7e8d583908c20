#include "trace/ledger.h"
#include "util/random.h"
#include "util/text.h"

/* The live blocks, by linear probing. This table sets the pace of a recording, and one probe here
 * does the work of two calls of GHashTable. */
struct ledger {
    struct block {
        uint64_t address; /* 0: an empty cell */
        uint64_t id;
    } * cells;
    size_t mask;
    uint64_t *spare_ids; /* as many fit as there are cells */
    size_t spare_count, id_count;
    uint64_t unknown_count, unfreed_count;
};

/* While the table is small, keeping it nearly empty spares mispredicted branches. */
enum { SPARSE_CELLS = 1 << 18 };

static size_t home_of(const struct ledger *ledger, uint64_t address)
{
    return (address * RANDOM_STEP) >> __builtin_clzll(ledger->mask);
}

/* The cell that has `address`, or else the empty one where it belongs. */
static struct block *find(const struct ledger *ledger, uint64_t address)
{
    size_t at = home_of(ledger, address);
    while (ledger->cells[at].address && ledger->cells[at].address != address)
        at = (at + 1) & ledger->mask;
    return &ledger->cells[at];
}

static void resize(struct ledger *ledger, size_t count)
{
    g_autofree struct block *old = ledger->cells;
    size_t old_count = old ? ledger->mask + 1 : 0;
    ledger->cells = g_new0(struct block, count);
    ledger->spare_ids = g_renew(uint64_t, ledger->spare_ids, count);
    ledger->mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].address)
            *find(ledger, old[i].address) = old[i];
}

/* Removes the block at `address`, if there is one, and closes the gap in its run of cells. */
static bool take(struct ledger *ledger, uint64_t address, uint64_t *id)
{
    struct block *cells = ledger->cells;
    size_t gap = (size_t)(find(ledger, address) - cells), mask = ledger->mask;
    if (!cells[gap].address)
        return false;
    *id = cells[gap].id;
    for (size_t at = (gap + 1) & mask; cells[at].address; at = (at + 1) & mask)
        if (((at - home_of(ledger, cells[at].address)) & mask) >= ((at - gap) & mask)) {
            cells[gap] = cells[at];
            gap = at;
        }
    cells[gap].address = 0;
    return true;
}

static uint64_t new_id(struct ledger *ledger)
{
    if (ledger->spare_count)
        return ledger->spare_ids[--ledger->spare_count];
    if (ledger->id_count > ledger->mask / (ledger->mask < SPARSE_CELLS ? 8 : 3))
        resize(ledger, 2 * (ledger->mask + 1));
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
    struct block *cell = find(ledger, event->address);
    if (cell->address) {
        ledger->unfreed_count++;
        requests[count++] = release(ledger, OP_FREE, cell->id);
    }
    *cell = (struct block){event->address, id};
    /* In a trace a realloc to 0 bytes leaves no block, so one that did is a malloc. */
    if (kind != EVENT_RENAME)
        requests[count++] =
            (struct request){kind == OP_REALLOC && !event->size ? OP_MALLOC : kind, id, event->size,
                             kind == OP_MEMALIGN ? valid_alignment(event->old) : 0};
    return count;
}

void ledger_prefetch(const struct ledger *ledger, uint64_t address)
{
    __builtin_prefetch(&ledger->cells[home_of(ledger, address)]);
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
    resize(ledger, 1024);
    return ledger;
}

void ledger_free(struct ledger *ledger)
{
    g_free(ledger->cells);
    g_free(ledger->spare_ids);
    g_free(ledger);
}
