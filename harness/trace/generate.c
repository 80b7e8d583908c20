#include "trace/generate.h"
#include "trace/maker.h"
#include "util/error.h"
#include "util/text.h"
#include <inttypes.h>
#include <string.h>

enum { MAX_PARAMETERS = 5, MAX_COUNT = TRACE_MAX_REQUESTS / 6, MAX_SIZE = 1 << 30 };

static uint64_t kept_id(const struct maker *maker, uint64_t index)
{
    return g_array_index(maker->kept, uint64_t, index);
}

static void release_kept(struct maker *maker, uint64_t index)
{
    release(maker, kept_id(maker, index));
    g_array_remove_index_fast(maker->kept, (guint)index);
}

static void make_coalescing(struct maker *maker, const uint64_t *value)
{
    for (uint64_t i = 0; i < value[0]; i++) {
        uint64_t first = allocate(maker, value[1]), second = allocate(maker, value[1]);
        release(maker, first);
        release(maker, second);
        release(maker, allocate(maker, 2 * value[1]));
    }
}

static void make_binary(struct maker *maker, const uint64_t *value)
{
    uint64_t count = value[0], small = value[1], large = value[2];
    for (uint64_t i = 0; i < count; i++) {
        keep(maker, small);
        allocate(maker, large);
    }
    for (uint64_t i = 0; i < count; i++)
        release(maker, 2 * i + 1);
    for (uint64_t i = 0; i < count; i++)
        keep(maker, small + large);
}

static void make_realloc(struct maker *maker, const uint64_t *value)
{
    uint64_t count = value[0], size = value[1], step = value[2], neighbour_size = value[3];
    keep(maker, size);
    uint64_t neighbour = allocate(maker, neighbour_size);
    for (uint64_t i = 0; i < count; i++) {
        emit(maker, OP_REALLOC, 0, size += step);
        allocate(maker, neighbour_size);
        release(maker, neighbour++);
    }
    release(maker, neighbour);
}

static void make_random(struct maker *maker, const uint64_t *value)
{
    uint64_t count = value[0];
    g_autofree GSList **freed_after = g_new0(GSList *, count);
    for (uint64_t id = 0; id < count; id++) {
        allocate(maker, pick(maker, 1, value[1]));
        GSList **later = &freed_after[pick(maker, id, count - 1)];
        *later = g_slist_prepend(*later, GSIZE_TO_POINTER(id));
        for (GSList *link = freed_after[id]; link; link = link->next)
            release(maker, GPOINTER_TO_SIZE(link->data));
        g_slist_free(freed_after[id]);
    }
}

static void keep_record(struct maker *maker)
{
    uint64_t temporary = allocate(maker, 72);
    keep(maker, chance(maker, 70) ? 160 : pick(maker, 9, 160));
    release(maker, temporary);
}

/* A compiler's heap: scopes take runs of chunks and give them back newest first, unless they last,
 * while small records, each with a short-lived temporary, stay for good. */
static void make_arena(struct maker *maker, const uint64_t *value)
{
    uint64_t count = value[0], chunk = value[1], keep_percent = value[2], scope[16];
    while (maker->next_id < count) {
        for (uint64_t n = pick(maker, 0, 2); n > 0; n--)
            keep_record(maker);
        guint chunks = (guint)pick(maker, 1, G_N_ELEMENTS(scope));
        for (guint n = 0; n < chunks; n++) {
            scope[n] = allocate(maker, chunk);
            if (chance(maker, 4))
                keep_record(maker);
        }
        if (chance(maker, keep_percent))
            g_array_append_vals(maker->kept, scope, chunks);
        else
            while (chunks > 0)
                release(maker, scope[--chunks]);
    }
}

static void make_churn(struct maker *maker, const uint64_t *value)
{
    uint64_t count = value[0], live = value[1], realloc_percent = value[4];
    uint64_t low = MIN(value[2], value[3]), high = MAX(value[2], value[3]);
    for (uint64_t made = 0; made < count; made++) {
        uint64_t held = maker->kept->len, size = pick_size(maker, low, high);
        if (held && chance(maker, realloc_percent)) {
            emit(maker, OP_REALLOC, kept_id(maker, pick(maker, 0, held - 1)), size);
            continue;
        }
        keep(maker, size);
        /* Frees come in bursts, so that free blocks meet each other. */
        if (++held >= live)
            for (uint64_t n = pick(maker, 1, MIN(held, 8)); n > 0; n--)
                release_kept(maker, pick(maker, 0, maker->kept->len - 1));
    }
}

struct parameter {
    const char *name;
    uint64_t value, low, high;
    bool is_size;
};
/* clang-format off */
#define COUNT(name, value) {name, value, 1, MAX_COUNT, false}
#define SIZE(name, value) {name, value, 1, MAX_SIZE, true}
#define THREADS(name, value) {name, value, 1, TRACE_MAX_THREADS / 2 - 1, false}
#define PERCENT(name, value) {name, value, 0, 100, false}
/* clang-format on */

static const struct pattern {
    const char *name, *summary;
    void (*make)(struct maker *, const uint64_t *values);
    struct parameter parameters[MAX_PARAMETERS + 1];
} patterns[] = {
    {"arena",
     "a compiler's arena chunks and small records",
     make_arena,
     {COUNT("count", 2900), SIZE("chunk", 4072), PERCENT("keep", 21)}},
    {"coalescing",
     "two blocks, freed, then one as large as both",
     make_coalescing,
     {COUNT("count", 2400), SIZE("size", 4095)}},
    {"random",
     "uniform sizes, each freed at a uniform later point",
     make_random,
     {COUNT("count", 2400), SIZE("max", 32767)}},
    {"binary",
     "small and large in turn; the large make way for larger",
     make_binary,
     {COUNT("count", 2000), SIZE("small", 64), SIZE("large", 448)}},
    {"binary2",
     "the same, smaller",
     make_binary,
     {COUNT("count", 4000), SIZE("small", 16), SIZE("large", 112)}},
    {"realloc",
     "one block grows between short-lived neighbours",
     make_realloc,
     {COUNT("count", 4799), SIZE("start", 512), SIZE("step", 128), SIZE("neighbour", 128)}},
    {"realloc2",
     "the same, in small steps",
     make_realloc,
     {COUNT("count", 4799), SIZE("start", 4092), SIZE("step", 5), SIZE("neighbour", 16)}},
    {"churn",
     "random blocks replaced and resized, sizes on a log scale",
     make_churn,
     {COUNT("count", 10000), COUNT("live", 500), SIZE("min", 1), SIZE("max", 4096),
      PERCENT("realloc", 30)}},
    {"pool",
     "threads take jobs in turn, each replaced after `life` of them",
     make_pool,
     {THREADS("threads", 8), COUNT("jobs", 40), COUNT("count", 10000), SIZE("max", 4096),
      COUNT("life", 1000)}},
    {"pipeline",
     "producers allocate, and consumers free from a queue",
     make_pipeline,
     {THREADS("producers", 2),
      THREADS("consumers", 2),
      {"count", 200000, 1, TRACE_MAX_REQUESTS / 2, false},
      COUNT("queue", 10000),
      SIZE("max", 4096)}},
};

void trace_describe_patterns(GString *text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_string_append_printf(text, "  %-11s %s\n%13s", patterns[i].name, patterns[i].summary, "");
        for (const struct parameter *p = patterns[i].parameters; p->name; p++)
            g_string_append_printf(text, " %s=%" PRIu64, p->name, p->value);
        g_string_append_c(text, '\n');
    }
}

static bool apply_setting(const struct pattern *pattern, const char *setting, uint64_t *values,
                          GError **error)
{
    for (const struct parameter *p = pattern->parameters; p->name; p++, values++) {
        if (!g_str_has_prefix(setting, text_format("%s=", p->name)))
            continue;
        return g_ascii_string_to_unsigned(strchr(setting, '=') + 1, 10, p->low, p->high, values,
                                          NULL) ||
               fail(error, "%s: give a whole number from %s to %s", setting, text_count(p->low),
                    text_count(p->high));
    }
    return fail(error, "%s is no parameter of the pattern %s; see --help", setting, pattern->name);
}

/* A pattern that draws no numbers would be the same for every seed. Seed 1 leaves it as the lab has
 * it; any other moves each size by up to a quarter, and a count that was not given by a tenth. */
static void vary(const struct pattern *pattern, uint64_t seed, uint64_t *values)
{
    if (seed == 1 || (pattern->make != make_coalescing && pattern->make != make_binary &&
                      pattern->make != make_realloc))
        return;
    uint64_t random = random_mix(~seed);
    for (const struct parameter *p = pattern->parameters; p->name; p++, values++) {
        uint64_t reach = MAX(*values / (p->is_size ? 4 : 10), 1),
                 step = random_between(&random, 1, reach);
        bool goes_down = random_between(&random, 0, 1) ? *values > step : *values + step > p->high;
        if (p->is_size || *values == p->value)
            *values = goes_down ? *values - step : *values + step;
    }
}

/* The lab's traces free what is left in the order of the ids as text: 0, 10, 100, 2. */
static int compare_as_text(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b, scale = 1;
    uint64_t shorter = MIN(x, y), longer = MAX(x, y), digits = 10;
    while (digits <= shorter)
        digits *= 10;
    while (digits * scale <= longer)
        scale *= 10;
    bool shorter_first = shorter * scale <= longer;
    return x == y ? 0 : (x == shorter) == shorter_first ? -1 : 1;
}

struct trace *trace_generate(const char *name, const char *const *settings, uint64_t seed,
                             GError **error)
{
    const struct pattern *pattern = patterns;
    while (strcmp(pattern->name, name) != 0)
        if (++pattern == patterns + G_N_ELEMENTS(patterns)) {
            error_set(error, "there is no pattern called %s; see --help", name);
            return NULL;
        }
    uint64_t values[MAX_PARAMETERS];
    for (int i = 0; i < MAX_PARAMETERS; i++)
        values[i] = pattern->parameters[i].value;
    for (; *settings; settings++)
        if (!apply_setting(pattern, *settings, values, error))
            return NULL;

    vary(pattern, seed, values);

    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct maker maker = {.builder = trace_builder_new(), .random = random_mix(seed), .kept = kept};
    pattern->make(&maker, values);
    g_array_sort(kept, compare_as_text);
    for (guint i = 0; i < kept->len; i++)
        release(&maker, kept_id(&maker, i));
    g_autoptr(Trace) trace = trace_builder_finish(maker.builder);
    if (maker.error) {
        g_propagate_error(error, maker.error);
        return NULL;
    }
    trace->name = pattern->name;
    return g_steal_pointer(&trace);
}
