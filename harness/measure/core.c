#include "measure/core.h"
#include "plugin/cache.h"
#include "util/clock.h"
#include "util/files.h"
#include "util/machine.h"
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { PROBE_STEPS = 8000, PROBES_A_VISIT = 20, FIRST_VISITS = 4 };

/* A busy neighbour adds 45% or more, and a change of clock speed seldom adds this much. */
#define QUIET_FACTOR 1.25

/* Independent loads and stores, which take all that a core can issue. */
__attribute__((noinline, aligned(64), no_sanitize("address", "undefined"))) static uint64_t
probe_ns(void)
{
    static volatile long cells[32];
    uint64_t start_ns = clock_now_ns();
    for (long i = 0; i < PROBE_STEPS; i++) {
        cells[0] = i;
        cells[8] = cells[1] + i;
        cells[16] = cells[2] ^ i;
        cells[24] = cells[3] + cells[4];
    }
    return clock_now_ns() - start_ns;
}

static const char *memory_path(void)
{
    const char *folder = cache_folder("cores", NULL), *cpu = machine_cpu();
    const char *key = text_format("%s %s %s", cpu ? cpu : "", __VERSION__, BENCH_VERSION);
    return folder ? text_format("%s/%08x", folder, g_str_hash(key)) : "";
}

static void move_to(struct core *core, int number)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)number, &one);
    sched_setaffinity(0, sizeof one, &one);
    core->number = number;
}

static void move_on(struct core *core)
{
    for (int step = 1; step < CPU_SETSIZE; step++) {
        int next = (core->number + step) % CPU_SETSIZE;
        if (CPU_ISSET((size_t)next, &core->allowed)) {
            move_to(core, next);
            return;
        }
    }
}

uint64_t core_quiet_ns(const struct core *core) { return MIN(core->known_ns, core->best_ns); }

/* Of two probes, the first may be cold. A coarse clock reads 0, and then every core is quiet. */
bool core_is_quiet(struct core *core)
{
    uint64_t first_ns = probe_ns(), second_ns = probe_ns();
    uint64_t slower_ns = MAX(first_ns, second_ns);
    core->best_ns = MIN(core->best_ns, slower_ns);
    return (double)MIN(first_ns, second_ns) <= QUIET_FACTOR * (double)core_quiet_ns(core);
}

static bool visit(struct core *core)
{
    for (int i = 0; i < PROBES_A_VISIT; i++)
        if (!core_is_quiet(core))
            return false;
    return true;
}

void core_begin(struct core *core, double patience_secs)
{
    g_autoptr(GString) memory = file_read(memory_path());
    uint64_t known_ns = memory ? g_ascii_strtoull(memory->str, NULL, 10) : 0;
    *core = (struct core){.known_ns = known_ns ? known_ns : UINT64_MAX,
                          .best_ns = UINT64_MAX,
                          .patience_ns = patience_secs * 1e9};
    sched_getaffinity(0, sizeof core->allowed, &core->allowed);
    usleep(50); /* the scheduler wakes a thread on an idle core, if there is one */
    int number = sched_getcpu();
    move_to(core, MAX(number, 0));
    for (int i = 0; i < FIRST_VISITS && !known_ns; i++) {
        visit(core);
        move_on(core);
    }
}

bool core_spend(struct core *core, uint64_t ns)
{
    bool had_some = core->patience_ns > 0;
    core->patience_ns -= (double)ns;
    return had_some;
}

/* Waiting for other programs to let us run costs little patience: that happens on a quiet core too.
 */
bool core_find_quiet(struct core *core)
{
    if (core_is_quiet(core))
        return true;
    while (core->patience_ns > 0) {
        uint64_t wall_ns = clock_now_ns(), cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        move_on(core);
        bool is_quiet = visit(core);
        core_spend(core, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns +
                             (clock_now_ns() - wall_ns) / 10);
        if (is_quiet)
            return true;
    }
    return false;
}

/* A time that is never reached again, as on a laptop's battery, is slowly forgotten. */
void core_end(struct core *core)
{
    sched_setaffinity(0, sizeof core->allowed, &core->allowed);
    uint64_t kept_ns = core_quiet_ns(core);
    if (core->patience_ns <= 0 && kept_ns < UINT64_MAX / 2)
        kept_ns = MIN(core->best_ns, kept_ns + kept_ns / 20);
    const char *text = text_format("%" PRIu64 "\n", kept_ns);
    if (kept_ns != core->known_ns)
        cache_keep(memory_path(), text, strlen(text), NULL);
}
