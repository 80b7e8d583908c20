#include "measure/hold.h"

enum { CONFIRMATIONS = 2 };

/* More than a sound allocator loses to the clock and to cold caches when its payloads are written.
 */
static bool is_far_quicker(const struct cell *cell, struct turn turn)
{
    const struct trace *trace = cell->subject.trace;
    double allowance_ns = 250.0 * trace->op_count + trace->requested_bytes / 32 + 1e5;
    return (double)cell->replay.requests_ns > 4.0 * (double)turn.pass_ns + allowance_ns;
}

static bool has_larger_heap(const struct cell *cell, struct turn turn)
{
    return turn.stray_heap_bytes > cell->replay.footprint_bytes + cell->replay.footprint_bytes / 4;
}

/* The check shared the machine with others, and took page faults. */
static void confirm(struct cell *cell, struct turn turn)
{
    struct replay *replay = &cell->replay;
    for (int i = 0; i < CONFIRMATIONS; i++) {
        if (!has_larger_heap(cell, turn) && !is_far_quicker(cell, turn))
            return;
        uint64_t again_ns = replay_clock_requests(cell->subject, replay->footprint_bytes);
        replay->requests_ns = again_ns ? MIN(replay->requests_ns, again_ns) : replay->requests_ns;
    }
    cell->is_reclocked = true;
}

uint64_t hold_to_check(struct cell *cell, struct turn turn)
{
    if (!cell->is_reclocked && cell->replay.requests_ns)
        confirm(cell, turn);
    uint64_t checked_ns = 0;
    if (has_larger_heap(cell, turn))
        checked_ns = MAX(cell->replay.requests_ns, cell->replay.pass_ns);
    else if (is_far_quicker(cell, turn))
        checked_ns = cell->replay.requests_ns;
    cell->row->timed_in_check |= checked_ns > turn.pass_ns;
    return MAX(checked_ns, turn.pass_ns);
}
