#include "explain/effort.h"
#include "cause/source.h"
#include "plugin/build.h"
#include "supervise/tally.h"
#include "util/list.h"
#include "util/parallel.h"
#include "util/text.h"

#define F(...) FIELD(struct hotspot, __VA_ARGS__)
static const struct schema hotspot_schema =
    SCHEMA(struct hotspot, F(function, NAME), F(source, NAME), F(steps, INT), F(request, NAME),
           F(turns, REAL));
#undef F

#define F(...) FIELD(struct effort, __VA_ARGS__)
const struct schema effort_schema =
    SCHEMA(struct effort, F(steps, INT), F(copied_bytes, INT), F(copy_function, NAME),
           F(copy_source, NAME), F(functions, LIST, .schema = &hotspot_schema));
#undef F

/* Steps are those of the course's build, as in --work. Turns are those of an unoptimized one. */
enum { AS_SCORED, AS_WRITTEN, BUILDS };

struct count {
    struct subject subject;
    struct tally *tally;  /* or NULL */
    struct place *places; /* of its sites */
};

/* Code that was inlined belongs to its own function, unless that only gets or sets a word. */
static struct place *locate(const struct plugin *counted, const GArray *sites)
{
    g_autofree uint64_t *offsets = g_new(uint64_t, sites->len + 1);
    for (guint i = 0; i < sites->len; i++)
        offsets[i] = g_array_index(sites, struct site, i).offset;
    g_autoptr(GArray) frames = places_find(counted, offsets, sites->len, true);
    g_autoptr(Source) source = source_new(counted, NULL);
    struct place *places = g_new0(struct place, sites->len + 1);
    for (guint i = 0; i < frames->len; i++) {
        const struct place *frame = &g_array_index(frames, struct place, i);
        struct place *place = &places[frame->index];
        if (frame->line && (!place->line || source_is_accessor(source, place)))
            *place = *frame;
    }
    return places;
}

static void count_build(size_t index, void *context)
{
    struct count *count = &((struct count *)context)[index];
    struct subject subject = count->subject;
    g_autoptr(Plugin) counted = plugin_rebuild(
        subject.plugin, index == AS_SCORED ? FOR_COUNTING : FOR_COUNTING_LINES, NULL, NULL);
    subject.plugin = counted;
    count->tally = counted ? tally_make(subject) : NULL;
    count->places = count->tally ? locate(counted, count->tally->sites) : NULL;
}

static const struct site *site_at(const struct count *count, guint index)
{
    return &g_array_index(count->tally->sites, struct site, index);
}

/* The index of the site that runs most in a function; -1 if it has none. */
static int find_busiest(const struct count *count, const char *function)
{
    int busiest = -1;
    for (guint i = 0; count->tally && i < count->tally->sites->len; i++)
        if (count->places[i].function == function &&
            (busiest < 0 || site_at(count, i)->steps > site_at(count, (guint)busiest)->steps))
            busiest = (int)i;
    return busiest;
}

static void find_turns(struct hotspot *hotspot, const struct count *counts,
                       const uint32_t *requests)
{
    int busiest = find_busiest(&counts[AS_WRITTEN], hotspot->function);
    if (busiest < 0) {
        hotspot->source = text_intern(place_text(
            &counts[AS_SCORED].places[find_busiest(&counts[AS_SCORED], hotspot->function)]));
        return;
    }
    const uint64_t *steps = site_at(&counts[AS_WRITTEN], (guint)busiest)->steps_by_kind;
    enum op_kind most = 0;
    for (enum op_kind kind = 0; kind < OP_KINDS; kind++)
        most = steps[kind] > steps[most] ? kind : most;
    hotspot->source = text_intern(place_text(&counts[AS_WRITTEN].places[busiest]));
    if (steps[most] && requests[most]) {
        hotspot->request = op_name(most);
        hotspot->turns = (double)steps[most] / requests[most];
    }
}

static struct hotspot *hotspot_of(struct effort *effort, const char *function)
{
    list_each (struct hotspot, hotspot, effort->functions)
        if (hotspot->function == function)
            return hotspot;
    struct hotspot *hotspot = schema_new(&hotspot_schema);
    hotspot->function = function;
    hotspot->steps = 0;
    list_add(effort->functions, hotspot);
    return hotspot;
}

static int most_steps_first(const void *a, const void *b)
{
    int64_t x = (*(struct hotspot *const *)a)->steps, y = (*(struct hotspot *const *)b)->steps;
    return (x < y) - (x > y);
}

static struct effort *add_up(const struct count *counts)
{
    const struct count *scored = &counts[AS_SCORED];
    struct effort *effort = schema_new(&effort_schema);
    effort->steps = (int64_t)MIN(scored->tally->steps, INT64_MAX);
    effort->copied_bytes = (int64_t)MIN(scored->tally->copied_bytes, INT64_MAX);
    uint64_t most_copied = 0;
    for (guint i = 0; i < scored->tally->sites->len; i++) {
        const struct place *place = &scored->places[i];
        const struct site *site = site_at(scored, i);
        if (place->line && site->steps)
            hotspot_of(effort, place->function)->steps +=
                (int64_t)MIN(site->steps, INT64_MAX >> 16);
        if (place->line && site->copied_bytes > most_copied) {
            most_copied = site->copied_bytes;
            effort->copy_function = place->function;
            effort->copy_source = text_intern(place_text(place));
        }
    }
    uint32_t requests[OP_KINDS] = {0};
    for (uint32_t i = 0; i < scored->subject.trace->op_count; i++)
        requests[scored->subject.trace->ops[i].kind]++;
    list_each (struct hotspot, hotspot, effort->functions)
        find_turns(hotspot, counts, requests);
    g_ptr_array_sort(effort->functions, most_steps_first);
    return effort;
}

struct effort *effort_new(struct subject subject)
{
    TEXT_SCOPE;
    struct count counts[BUILDS] = {{.subject = subject}, {.subject = subject}};
    parallel_for(BUILDS, count_build, counts);
    struct effort *effort = counts[AS_SCORED].tally ? add_up(counts) : NULL;
    for (int i = 0; i < BUILDS; i++) {
        g_clear_pointer(&counts[i].tally, tally_free);
        g_free(counts[i].places);
    }
    return effort;
}
