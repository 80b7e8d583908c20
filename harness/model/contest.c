#include "model/contest.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

static void contest_free(void *data)
{
    struct contest *contest = data;
    g_ptr_array_unref(contest->results.allocators);
    g_free(contest);
}

static void enter(struct contest *contest, const struct entry *entry, const struct row *row)
{
    bool is_glibc = g_strcmp0(entry->id, "glibc") == 0 && g_str_equal(entry->name, entry->id);
    struct entry *copy = g_memdup2(entry, sizeof *entry);
    copy->usage = row->usage;
    copy->valid = row->usage;
    contest->has_glibc |= is_glibc && copy->valid;
    g_ptr_array_insert(contest->results.allocators, is_glibc ? 0 : -1, copy);
}

static struct contest *contest_new(const struct results *results, guint trace)
{
    struct contest *contest = g_new(struct contest, 1);
    struct trace_source *source = results->traces->pdata[trace];
    *contest = (struct contest){
        .results = *results,
        .source = source,
        .trace = trace,
        .program = {.cores = MAX(results->machine.cores, 1), .smallest = source->smallest}};
    contest->results.suite = source->name;
    contest->results.program = &contest->program;
    contest->results.allocators = g_ptr_array_new_with_free_func(g_free);
    list_each (const struct entry, entry, results->allocators) {
        const struct row *row = entry->traces->pdata[trace];
        if (row->method == METHOD_COLD)
            enter(contest, entry, row);
    }
    return contest;
}

GPtrArray *contests_of(const struct results *results)
{
    GPtrArray *contests = g_ptr_array_new_with_free_func(contest_free);
    for (guint trace = 0; trace < results->traces->len; trace++) {
        struct contest *contest = contest_new(results, trace);
        if (contest->results.allocators->len)
            list_add(contests, contest);
        else
            contest_free(contest);
    }
    return contests;
}

double contest_own(const struct contest *contest, enum quantity quantity)
{
    const struct witness *program = &contest->source->program;
    int64_t bytes = quantity == PEAK_MEMORY   ? program->peak_rss_bytes
                    : quantity == MEAN_MEMORY ? program->mean_rss_bytes
                                              : program->end_bytes;
    return bytes > 0 ? (double)bytes : NAN;
}

const char *contest_command(const struct witness *program)
{
    return program->command ? program->command : "YOUR-COMMAND";
}
