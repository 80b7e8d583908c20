#include "report/score_view.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

const char *score_points_text(const struct results *results, const struct entry *entry)
{
    const struct scoring *scoring = &results->scoring;
    if (!scoring_has_points(scoring) || isnan(entry->points))
        return "";
    return text_format("%g/%g", round(10 * entry->points) / 10,
                       scoring_points(scoring, 100, results->traces->len));
}

const char *score_flags_text(const struct entry *entry)
{
    const char *text = NULL;
    for (guint i = 0; entry->flags && i < entry->flags->len; i++) {
        const char *flag = text_name(entry->flags->pdata[i]);
        if (!g_str_has_prefix(flag, "-I"))
            text = text ? text_format("%s %s", text, flag) : flag;
    }
    return text;
}

static void note_entry(const struct scoring *scoring, const struct entry *entry, GPtrArray *notes)
{
    const struct perf_index *index = entry->perf_index;
    const char *floor =
        index ? scoring_failed_floor(scoring, index, entry->util, entry->kops) : NULL;
    if (floor)
        list_add(notes, text_format("%s scores 0: the course requires %s.", entry->name, floor));
    if (scoring->static_limit >= 0 && entry->static_bytes > scoring->static_limit)
        list_add(notes,
                 text_format("%s has %s of static data, and the course allows %s%s.", entry->name,
                             text_counted((uint64_t)entry->static_bytes, "byte"),
                             text_count((uint64_t)scoring->static_limit),
                             index && index->penalty > 0
                                 ? text_format(": that costs %.1f points", index->penalty)
                                 : ""));
}

void score_notes(const struct results *results, GPtrArray *notes)
{
    const struct scoring *scoring = &results->scoring;
    bool has_index = false;
    list_each (const struct entry, entry, results->allocators) {
        has_index |= entry->perf_index != NULL;
        note_entry(scoring, entry, notes);
    }
    if (scoring->withheld)
        list_add(notes, text_format("There is no index: %s.", scoring->withheld));
    if (scoring->unscored && has_index)
        list_add(notes, text_format("The course also scores %s, which the index leaves out.",
                                    scoring->unscored));
}
