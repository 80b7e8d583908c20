/* The generator's patterns that have threads and a clock. */
#include "trace/maker.h"

enum { REQUESTS_A_MS = 2000, LEAST_SIZE = 16, LONGEST_TURN = 512 };

struct stage {
    struct maker *maker;
    uint64_t thread, requests, ms;
};

static struct stage stage_begin(struct maker *maker)
{
    trace_builder_allow_remarks(maker->builder);
    return (struct stage){.maker = maker};
}

static void remark(struct stage *stage, enum cue_kind kind, uint64_t id)
{
    struct maker *maker = stage->maker;
    if (!maker->error)
        trace_builder_remark(maker->builder, (struct remark){kind, id, stage->ms}, &maker->error);
}

/* The thread is about to make `count` requests. */
static void take_turn(struct stage *stage, uint64_t thread, uint64_t count)
{
    uint64_t ms = (stage->requests += count) / REQUESTS_A_MS;
    if (ms > stage->ms) {
        stage->ms = ms;
        remark(stage, CUE_TIME, 0);
    }
    if (thread != stage->thread)
        remark(stage, CUE_THREAD, stage->thread = thread);
}

static uint64_t allocate_any(struct maker *maker, uint64_t largest)
{
    return allocate(maker, pick_size(maker, MIN(LEAST_SIZE, largest), largest));
}

/* The main thread hands out each job, and frees its result a round later. A job's other blocks go
 * as it ends. */
void make_pool(struct maker *maker, const uint64_t *value)
{
    uint64_t threads = value[0], jobs = value[1], count = value[2], largest = value[3];
    uint64_t life = value[4];
    struct stage stage = stage_begin(maker);
    for (uint64_t job = 0; job < jobs && !maker->error; job++) {
        uint64_t seat = job % threads, round = job / threads;
        uint64_t thread = 1 + seat + round / life * threads;
        uint64_t blocks = pick(maker, (count + 1) / 2, count);
        take_turn(&stage, 0, 2);
        if (round)
            release(maker, g_array_index(maker->kept, uint64_t, seat));
        uint64_t first = allocate_any(maker, largest);
        take_turn(&stage, thread, blocks);
        for (uint64_t i = 0; i < blocks; i++)
            allocate_any(maker, largest);
        take_turn(&stage, thread, blocks);
        for (uint64_t i = 0; i < blocks; i++)
            release(maker, first + i);
        g_array_set_size(maker->kept, (guint)MIN(job + 1, threads));
        g_array_index(maker->kept, uint64_t, seat) = first + blocks;
        if ((round + 1) % life == 0)
            remark(&stage, CUE_END, thread);
    }
    take_turn(&stage, 0, 0);
}

/* Ids count up, so the queue is those from `freed` on. It fills and drains by turns. */
void make_pipeline(struct maker *maker, const uint64_t *value)
{
    uint64_t producers = value[0], consumers = value[1], count = value[2], queue = value[3];
    struct stage stage = stage_begin(maker);
    bool is_filling = true;
    for (uint64_t freed = 0; freed < count && !maker->error;) {
        uint64_t held = maker->next_id - freed, room = MIN(queue - held, count - maker->next_id);
        is_filling = !held || (is_filling && room);
        bool produces = room && (!held || chance(maker, is_filling ? 70 : 30));
        uint64_t most = MIN(LONGEST_TURN, produces ? room : held), turn = pick(maker, 1, most);
        take_turn(&stage,
                  produces ? pick(maker, 1, producers) : producers + pick(maker, 1, consumers),
                  turn);
        for (; turn > 0; turn--)
            if (produces)
                allocate_any(maker, value[4]);
            else
                release(maker, freed++);
    }
    take_turn(&stage, 0, 0);
}
