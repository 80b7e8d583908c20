#include "measure/work.h"
#include "plugin/build.h"
#include "plugin/object.h"
#include "supervise/tally.h"
#include "util/error.h"
#include "util/list.h"
#include "util/parallel.h"
#include "util/text.h"
#include <string.h>

struct counting {
    const struct run *run;
    struct plugin **builds; /* by allocator; NULL for one that is not counted */
};

static void build_one(size_t index, void *context)
{
    const struct counting *counting = context;
    const struct plugin *plugin = run_cell(counting->run, (guint)index, 0)->subject.plugin;
    g_autoptr(GError) error = NULL;
    if (run_entry(counting->run, (guint)index)->valid)
        counting->builds[index] = plugin_rebuild(plugin, FOR_COUNTING, NULL, &error);
    if (error)
        fatal(plugin->name, error->message);
}

static void count_cell(size_t index, void *context)
{
    const struct counting *counting = context;
    const struct cell *cell = &counting->run->cells[index];
    struct subject subject = cell->subject;
    subject.plugin = counting->builds[index / counting->run->traces];
    g_autoptr(Tally) tally = subject.plugin ? tally_make(subject) : NULL;
    cell->row->work = tally ? (int64_t)MIN(tally->steps, INT64_MAX) : -1;
    cell->row->copied_bytes = tally ? (int64_t)MIN(tally->copied_bytes, INT64_MAX) : -1;
}

/* Only gcc names its flags in a library. */
static const char *describe_build(const struct plugin *counted)
{
    g_autoptr(Object) library = object_open(counted->library, NULL);
    const char *producer = library ? object_producer(library) : NULL;
    g_autoptr(GPtrArray) flags = text_split_lines(plugin_flags(counted));
    if (producer && !strstr(producer, " -O"))
        producer = text_format("%s %s -m%d", producer, flags->len ? (char *)flags->pdata[0] : "-O2",
                               counted->bits);
    return text_intern(producer ? text_name(producer) : NULL);
}

static void add_up(struct entry *entry, const struct plugin *counted)
{
    uint64_t steps = 0, copied_bytes = 0;
    list_each (const struct row, row, entry->traces) {
        if (row->work < 0) {
            note("%s's work is not counted: built for that, it fails on %s", entry->name,
                 row->name);
            return;
        }
        steps += (uint64_t)row->work;
        copied_bytes += (uint64_t)row->copied_bytes;
    }
    entry->work = (int64_t)MIN(steps, INT64_MAX);
    entry->copied_bytes = (int64_t)MIN(copied_bytes, INT64_MAX);
    entry->work_build = describe_build(counted);
}

void work_count(const struct run *run)
{
    g_autofree struct plugin **builds = g_new0(struct plugin *, run->allocators);
    struct counting counting = {run, builds};
    parallel_for(run->allocators, build_one, &counting);
    parallel_for((size_t)run->allocators * run->traces, count_cell, &counting);
    for (guint i = 0; i < run->allocators; i++)
        if (builds[i]) {
            add_up(run_entry(run, i), builds[i]);
            plugin_free(builds[i]);
        }
}
