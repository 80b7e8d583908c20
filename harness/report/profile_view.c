#include "report/profile_view.h"
#include "model/program.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

#define RANGE(member) FIELD(struct profile_range, member, INT)
static const struct schema range_schema =
    SCHEMA(struct profile_range, RANGE(from), RANGE(to), RANGE(count));

#define SPREAD(member) FIELD(struct distribution, member, INT)
static const struct schema distribution_schema = SCHEMA(
    struct distribution, SPREAD(count), SPREAD(min), SPREAD(median), SPREAD(p90), SPREAD(p99),
    SPREAD(max), FIELD(struct distribution, histogram, LIST, .schema = &range_schema),
    FIELD(struct distribution, commonest, LIST, .schema = &range_schema));

#define COUNT(member) FIELD(struct profile_counts, member, INT)
static const struct schema counts_schema =
    SCHEMA(struct profile_counts, COUNT(malloc), COUNT(calloc), COUNT(memalign), COUNT(realloc),
           COUNT(free));

#define TOTAL(member) FIELD(struct profile, member, INT)
const struct schema profile_schema =
    SCHEMA(struct profile, FIELD(struct profile, name, NAME), TOTAL(ops),
           FIELD(struct profile, counts, STRUCT, .schema = &counts_schema), TOTAL(peak_bytes),
           TOTAL(peak_op), TOTAL(peak_blocks), TOTAL(end_bytes), TOTAL(end_blocks), TOTAL(format),
           TOTAL(threads), FIELD(struct profile, foreign_share, REAL),
           FIELD(struct profile, duration_secs, REAL), TOTAL(written_peak_bytes),
           FIELD(struct profile, program, STRUCT, .schema = &witness_schema),
           FIELD(struct profile, sizes, STRUCT, .schema = &distribution_schema),
           FIELD(struct profile, lifetimes, STRUCT, .schema = &distribution_schema));

enum { BAR_COLUMNS = 40 };

static const char *number(int64_t value) { return text_count((uint64_t)value); }

static void append_distribution(const struct distribution *spread, const char *title,
                                const char *unit, GString *out)
{
    if (!spread->count)
        return;
    g_string_append_printf(out, "\n%s: least %s, median %s, 90%% %s, 99%% %s, most %s\nCommonest:",
                           title, number(spread->min), number(spread->median), number(spread->p90),
                           number(spread->p99), number(spread->max));
    list_each (struct profile_range, range, spread->commonest)
        g_string_append_printf(out, " %s (%s)", number(range->from),
                               cell_percent((double)range->count / (double)spread->count));
    g_string_append_c(out, '\n');
    struct table *table = table_new("rrrl", text_format("%s up to", unit), "count", "share", "");
    list_each (struct profile_range, range, spread->histogram) {
        double share = (double)range->count / (double)spread->count;
        table_add(table, number(range->to), number(range->count), cell_percent(share),
                  text_take(g_strnfill((size_t)(share * BAR_COLUMNS), '#')));
    }
    table_as_text(table, out);
}

static void append_history(const struct profile *profile, GString *out)
{
    const struct witness *program = &profile->program;
    if (profile->format == 1) {
        if (profile->threads > 1)
            g_string_append_printf(
                out, "Threads: %s, merged into one. Record it again to keep them apart\n",
                number(profile->threads));
        return;
    }
    g_string_append_printf(
        out, "Written: %s bytes, at most\nThreads: %s. Blocks that die in another thread: %s\n",
        number(profile->written_peak_bytes), number(profile->threads),
        cell_percent(profile->foreign_share));
    if (!isnan(profile->duration_secs))
        g_string_append_printf(out, "Duration: %.3f s\n", profile->duration_secs);
    if (program->peak_rss_bytes >= 0 && program->cpu_ms >= 0)
        g_string_append_printf(
            out, "The program, as recorded: %s at its peak, and %.3f s of CPU time\n",
            text_size((uint64_t)program->peak_rss_bytes), (double)program->cpu_ms / 1e3);
}

void profile_as_text(const struct profile *profile, GString *out)
{
    const struct profile_counts *counts = &profile->counts;
    g_string_append_printf(out, "%s: %s (%s malloc, %s calloc, %s memalign, %s realloc, %s free)\n",
                           profile->name, text_counted((uint64_t)profile->ops, "request"),
                           number(counts->malloc), number(counts->calloc), number(counts->memalign),
                           number(counts->realloc), number(counts->free));
    g_string_append_printf(out, "Peak: %s bytes, at request %s. Most blocks live: %s\n",
                           number(profile->peak_bytes), number(profile->peak_op),
                           number(profile->peak_blocks));
    g_string_append_printf(out, "Never freed: %s bytes. Blocks: %s\n", number(profile->end_bytes),
                           number(profile->end_blocks));
    append_history(profile, out);
    append_distribution(&profile->sizes, "Sizes", "bytes", out);
    append_distribution(&profile->lifetimes, "Lifetimes", "requests", out);
}
