#include "try/memory.h"
#include "util/clock.h"
#include <glib.h>

enum {
    SLACK_BYTES = 64 << 10, /* counters may run this, and 1%, above the exact peak unchecked */
    FEW_PROCESSES = 8,
    REST_FACTOR = 5, /* between samples of several processes, as a multiple of one's cost */
    SPARE_NS = 50000000,
    LONGEST_STOP_NS = 50000,
};

struct member {
    int64_t counted_bytes, then_bytes; /* by its counters: now, and at the last exact reading */
};

struct memory {
    struct memory_account *account;
    GHashTable *members; /* by process id */
    bool is_closed;
    int64_t exact_bytes, exact_peak_bytes;
    uint64_t start_ns, due_ns, sampled_ns;
    uint64_t held_ns; /* the program stood still for us; its clock leaves that out */
    uint64_t stopped_ns, least_gap_ns; /* the latest stop, and the least time between two */
    uint64_t last_ns;
    int64_t last_bytes;
    double area;
};

struct memory *memory_new(struct memory_account *account)
{
    struct memory *memory = g_new(struct memory, 1);
    *memory = (struct memory){.account = account,
                              .members = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                              .start_ns = clock_now_ns(),
                              .least_gap_ns = LONGEST_STOP_NS};
    account->step_ns = MEMORY_TICK_NS / 8;
    return memory;
}

static guint member_count(const struct memory *memory)
{
    return g_hash_table_size(memory->members);
}

static void add_point(struct memory_account *account, uint64_t ns, int64_t bytes)
{
    int64_t *points = account->points;
    for (; ns / account->step_ns >= MEMORY_POINTS; account->step_ns *= 2)
        for (size_t i = 0; i < MEMORY_POINTS; i++)
            points[i] = 2 * i < MEMORY_POINTS ? MAX(points[2 * i], points[2 * i + 1]) : 0;
    uint64_t at = ns / account->step_ns;
    points[at] = MAX(points[at], bytes);
    account->point_count = (unsigned)at + 1;
}

static void record(struct memory *memory, int64_t bytes)
{
    uint64_t ns = clock_now_ns() - memory->start_ns - memory->held_ns;
    ns = MAX(ns, memory->last_ns);
    memory->area += (double)(memory->last_bytes + bytes) / 2 * (double)(ns - memory->last_ns);
    memory->last_ns = ns;
    memory->last_bytes = bytes;
    memory->account->mean_bytes = memory->area / (double)ns;
    add_point(memory->account, ns, bytes);
}

static void record_peak(struct memory *memory, int64_t bytes)
{
    record(memory, bytes);
    memory->account->peak_bytes = MAX(memory->account->peak_bytes, bytes);
}

/* A process that has made itself undumpable shows only its counters. */
static int64_t read_exactly(struct memory *memory)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, memory->members);
    memory->exact_bytes = 0;
    for (void *pid, *value; g_hash_table_iter_next(&all, &pid, &value);) {
        struct vitals vitals = proc_vitals(GPOINTER_TO_INT(pid));
        *(struct member *)value = (struct member){vitals.bytes, vitals.bytes};
        int64_t share = vitals.process ? proc_share_bytes(vitals.thread) : 0;
        memory->exact_bytes += share >= 0 ? share : proc_vitals(vitals.thread).bytes;
        if (!vitals.process)
            g_hash_table_iter_remove(&all);
    }
    memory->exact_peak_bytes = MAX(memory->exact_peak_bytes, memory->exact_bytes);
    return memory->exact_bytes;
}

/* The last exact reading, moved by what the counters have done since. */
static int64_t estimate(const struct memory *memory, pid_t current)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, memory->members);
    int64_t bytes = memory->exact_bytes;
    for (void *pid, *value; g_hash_table_iter_next(&all, &pid, &value);) {
        struct member *member = value;
        if (GPOINTER_TO_INT(pid) != current && member_count(memory) <= FEW_PROCESSES)
            member->counted_bytes = proc_vitals(GPOINTER_TO_INT(pid)).bytes;
        if (member_count(memory) == 1)
            return member->counted_bytes;
        bytes += member->counted_bytes - member->then_bytes;
    }
    return bytes;
}

static void hold_and_read(struct memory *memory)
{
    uint64_t start_ns = clock_now_ns();
    int64_t bytes = read_exactly(memory);
    memory->stopped_ns = clock_now_ns();
    memory->held_ns += memory->stopped_ns - start_ns;
    record_peak(memory, bytes);
}

static void join(struct memory *memory, pid_t process, int64_t bytes)
{
    struct member member = {bytes, bytes};
    g_hash_table_insert(memory->members, GINT_TO_POINTER(process),
                        g_memdup2(&member, sizeof member));
    memory->account->processes = MAX(memory->account->processes, member_count(memory));
}

void memory_fork(struct memory *memory, pid_t child)
{
    struct vitals vitals = proc_vitals(child);
    if (vitals.process && !g_hash_table_contains(memory->members, GINT_TO_POINTER(child)))
        join(memory, child, vitals.bytes);
}

void memory_exec(struct memory *memory, pid_t process) { join(memory, process, 0); }

void memory_forget(struct memory *memory, pid_t process)
{
    g_hash_table_remove(memory->members, GINT_TO_POINTER(process));
}

/* A stop takes about twice the shortest time from one to the next. Some allocators make so many
 * that they would stretch a part of the run several times over. */
static void discount_stop(struct memory *memory)
{
    uint64_t now_ns = clock_now_ns(), gap_ns = now_ns - memory->stopped_ns;
    memory->least_gap_ns = MIN(memory->least_gap_ns, gap_ns);
    if (gap_ns < 2 * LONGEST_STOP_NS)
        memory->held_ns += MIN(gap_ns, 2 * memory->least_gap_ns);
    memory->stopped_ns = now_ns;
}

void memory_before_release(struct memory *memory, struct vitals vitals)
{
    struct member *member = g_hash_table_lookup(memory->members, GINT_TO_POINTER(vitals.process));
    if (!member || memory->is_closed)
        return;
    discount_stop(memory);
    member->counted_bytes = vitals.bytes;
    int64_t bytes = estimate(memory, vitals.process), known = memory->exact_peak_bytes;
    bool is_alone = member_count(memory) == 1;
    bool is_affordable = is_alone || member_count(memory) <= FEW_PROCESSES ||
                         2 * memory->held_ns < clock_now_ns() - memory->start_ns + SPARE_NS;
    if (bytes > known + known / 100 + SLACK_BYTES && is_affordable)
        hold_and_read(memory);
    else if (is_alone)
        record_peak(memory, bytes);
}

void memory_before_exit(struct memory *memory, struct vitals vitals)
{
    memory_before_release(memory, vitals);
    if (vitals.threads == 1)
        memory_forget(memory, vitals.process);
}

void memory_tick(struct memory *memory)
{
    uint64_t now_ns = clock_now_ns();
    if (memory->is_closed || now_ns < memory->due_ns || !member_count(memory))
        return;
    if (member_count(memory) == 1) {
        int64_t bytes = estimate(memory, 0);
        if (bytes)
            record(memory, bytes);
    } else {
        uint64_t *longest_ns = &memory->account->interval_ns;
        *longest_ns = MAX(*longest_ns, memory->sampled_ns ? now_ns - memory->sampled_ns : 0);
        record_peak(memory, read_exactly(memory));
    }
    memory->sampled_ns = now_ns;
    memory->due_ns = now_ns + MAX(MEMORY_TICK_NS / 2, REST_FACTOR * (clock_now_ns() - now_ns));
}

void memory_close(struct memory *memory)
{
    if (!memory->is_closed && member_count(memory))
        hold_and_read(memory);
    memory->is_closed = true;
}
