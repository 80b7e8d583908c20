/* What to use, in a sentence for memory and one for speed. */
#include "model/judge.h"
#include "report/program_view.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

/* Adds "12% less CPU time" to a list of such phrases. */
static void add_phrase(GPtrArray *phrases, enum quantity quantity, double ratio)
{
    const char *noun = quantities[quantity].noun;
    list_add(phrases, ratio >= 2 ? text_format("%.1f times the %s", ratio, noun)
                                 : text_format("%.0f%% %s %s", 100 * fabs(ratio - 1),
                                               ratio < 1 ? "less" : "more", noun));
}

static const char *join(const GPtrArray *phrases)
{
    const char *text = "";
    for (guint i = 0; i < phrases->len; i++)
        text = text_format("%s%s%s", text,
                           !i                      ? ""
                           : i + 1 == phrases->len ? " and "
                                                   : ", ",
                           (const char *)phrases->pdata[i]);
    return text;
}

/* Every clear loss is named, so that no row is recommended for its CPU time while it waits. */
static void recommend(const struct results *results, const struct entry *entry, const char *aim,
                      GString *out)
{
    g_autoptr(GPtrArray) gains = g_ptr_array_new(), losses = g_ptr_array_new();
    for (enum quantity quantity = 0; quantity < ALL_QUANTITIES; quantity++) {
        const struct difference *difference = &gauge_of(entry, quantity)->vs_glibc;
        bool adds_nothing = quantities[quantity].is_memory && quantity != PEAK_MEMORY &&
                            difference->verdict == gauge_of(entry, PEAK_MEMORY)->vs_glibc.verdict;
        if (!adds_nothing &&
            (difference->verdict == VERDICT_BETTER || difference->verdict == VERDICT_WORSE))
            add_phrase(difference->verdict == VERDICT_BETTER ? gains : losses, quantity,
                       difference->ratio);
    }
    g_string_append_printf(out, "%s %s: on %s it takes %s than glibc%s%s.\n  %s\n", aim,
                           entry->name, text_counted((uint64_t)results->program->cores, "core"),
                           join(gains), losses->len ? ", but " : "", join(losses),
                           entry->usage->use ? entry->usage->use : "");
}

static bool is_measured(const struct entry *entry)
{
    return entry->valid && gauge_count(gauge_of(entry, WALL_TIME)) > 1;
}

/* The first row that may still be a tenth smaller or faster than glibc; or NULL. */
static const struct entry *find_doubt(const struct results *results)
{
    const enum quantity aims[] = {PEAK_MEMORY, judge_speed_quantity(results->program)};
    list_each (const struct entry, entry, results->allocators)
        for (size_t i = 0; i < G_N_ELEMENTS(aims); i++) {
            const struct difference *difference = &gauge_of(entry, aims[i])->vs_glibc;
            if (!entry->usage->dropped && difference->verdict == VERDICT_UNCLEAR &&
                difference->low < 0.9 && difference->high > 1)
                return entry;
        }
    return NULL;
}

void program_advice(const struct results *results, GString *out)
{
    const struct program *program = results->program;
    const struct entry *smallest =
        program->smallest ? results_find(results, program->smallest) : NULL;
    const struct entry *fastest = program->fastest ? results_find(results, program->fastest) : NULL;
    const struct entry *glibc = results->allocators->pdata[0];
    if (smallest)
        recommend(results, smallest, smallest == fastest || !fastest ? "Use" : "For memory, use",
                  out);
    if (fastest && fastest != smallest)
        recommend(results, fastest,
                  gauge_of(fastest, WALL_TIME)->vs_glibc.verdict == VERDICT_WORSE
                      ? "For CPU time alone, use"
                  : smallest ? "For speed, use"
                             : "Use",
                  out);
    if (smallest || fastest)
        return;
    guint rivals = 0;
    list_each (const struct entry, entry, results->allocators)
        rivals += entry != glibc && is_measured(entry);
    if (!rivals || program->interrupted) {
        g_string_append(out, "There is too little here to choose an allocator by.\n");
        return;
    }
    const struct entry *doubt = find_doubt(results);
    g_string_append_printf(out,
                           "Use glibc: on %s, no other is clearly smaller or faster.%s\n  %s\n",
                           text_counted((uint64_t)program->cores, "core"),
                           doubt ? text_format(" With a higher %s, %s might be.",
                                               program->runs > 0 ? "--runs" : "--time", doubt->name)
                                 : "",
                           glibc->usage->use ? glibc->usage->use : "");
}

void program_advise_on_memory(const struct results *results, GString *out)
{
    const struct program *program = results->program;
    const struct entry *smallest =
        program->smallest ? results_find(results, program->smallest) : NULL;
    guint valid = 0;
    list_each (const struct entry, entry, results->allocators)
        valid += entry->valid;
    if (smallest && smallest->valid)
        recommend(results, smallest, "For memory, use", out);
    else if (valid > 1)
        g_string_append_printf(out, "For memory, use glibc: on %s, no other is clearly smaller.\n",
                               text_counted((uint64_t)program->cores, "core"));
}
