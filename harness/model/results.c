#include "model/results.h"
#include "util/list.h"
#include "util/machine.h"
#include "util/text.h"
#include <gnu/libc-version.h>
#include <math.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static const char *const origin_words[] = {"", "bundled", "system", "source", "library", NULL};
const char *const method_words[] = {"", "cold", NULL};
const char *const basis_words[] = {"", "brk", "resident", "pool", NULL};

#define F(...) FIELD(struct machine, __VA_ARGS__)
static const struct schema machine_schema =
    SCHEMA(struct machine, F(cpu, NAME), F(cores, INT), F(memory_bytes, INT), F(kernel, NAME),
           F(libc, NAME), F(huge_pages, NAME), F(loop_ns, REAL));
#undef F

#define F(...) FIELD(struct settings, __VA_ARGS__)
static const struct schema settings_schema =
    SCHEMA(struct settings, F(time, REAL), F(timeout, REAL), F(heap_limit, INT), F(pool, INT),
           F(touch, BOOL), F(work, BOOL));
#undef F

#define F(...) FIELD(struct trace_source, __VA_ARGS__)
static const struct schema trace_source_schema = SCHEMA(
    struct trace_source, F(name, NAME, REQUIRED), F(suite, NAME), F(path, PATH), F(hash, NAME),
    F(weight, INT, REQUIRED), F(hidden, BOOL), F(format, INT), F(threads, INT),
    F(duration_secs, REAL), F(program, STRUCT, .schema = &witness_schema), F(smallest, NAME));
#undef F

#define F(...) FIELD(struct row, __VA_ARGS__)
static const struct schema row_schema = SCHEMA(
    struct row, F(name, NAME, REQUIRED), F(ops, INT), F(valid, BOOL, REQUIRED), F(peak_bytes, INT),
    F(heap_bytes, INT), F(util, REAL), F(util_coarse, BOOL), F(secs, REAL), F(kops, REAL),
    F(timed_in_check, BOOL), F(samples, REALS), F(yardstick_secs, REALS), F(emulated, LINES),
    F(fault, OPTIONAL, .schema = &fault_schema), F(method, ENUM, .words = method_words),
    F(threads_merged, BOOL), F(written_bytes, INT), F(work, INT), F(copied_bytes, INT),
    F(larger_pools, INT), F(lucky_pool_bytes, INT), F(usage, INLINE, .schema = &cold_usage_schema));
#undef F

#define F(...) FIELD(struct perf_index, __VA_ARGS__)
static const struct schema perf_index_schema =
    SCHEMA(struct perf_index, F(util, REAL, REQUIRED), F(thru, REAL, REQUIRED), F(penalty, REAL),
           F(total, REAL, REQUIRED));
#undef F

#define F(...) FIELD(struct latency, __VA_ARGS__, REQUIRED)
static const struct schema latency_schema =
    SCHEMA(struct latency, F(request, NAME), F(count, INT), F(median_ns, INT), F(p99_ns, INT),
           F(worst_ns, INT));
#undef F

#define F(...) FIELD(struct handin, __VA_ARGS__)
const struct schema handin_schema = SCHEMA(struct handin, F(id, NAME), F(file, NAME),
                                           F(supersedes, LINES), F(notes, LINES), F(problem, NAME));
#undef F

#define F(...) FIELD(struct entry, __VA_ARGS__)
static const struct schema entry_schema = SCHEMA(
    struct entry, F(name, NAME, REQUIRED), F(family, NAME), F(origin, ENUM, .words = origin_words),
    F(id, NAME), F(path, PATH), F(build, NAME), F(flags, LINES, .is_exact = true),
    F(served_by, NAME), F(settings, PAIRS), F(bits, INT, REQUIRED), F(valid, BOOL, REQUIRED),
    F(static_bytes, INT), F(startup_bytes, INT), F(fixed_heap_bytes, INT), F(work, INT),
    F(copied_bytes, INT), F(work_build, NAME), F(util, REAL),
    F(util_basis, ENUM, REQUIRED, .words = basis_words), F(util_ci, REALS), F(kops, REAL),
    F(kops_ci, REALS), F(perf_index, OPTIONAL, .schema = &perf_index_schema), F(points, REAL),
    F(latency, LIST, .schema = &latency_schema), F(fault_at_64, OPTIONAL, .schema = &fault_schema),
    F(handin, OPTIONAL, .schema = &handin_schema), F(traces, LIST, REQUIRED, .schema = &row_schema),
    F(usage, INLINE, .schema = &usage_schema));
#undef F

#define F(...) FIELD(struct results, __VA_ARGS__)
const struct schema results_schema =
    SCHEMA(struct results, F(schema, INT, REQUIRED), F(version, NAME), F(date, NAME),
           F(machine, STRUCT, .schema = &machine_schema),
           F(scoring, STRUCT, REQUIRED, .schema = &scoring_schema),
           F(settings, STRUCT, .schema = &settings_schema), F(suite, NAME),
           F(traces, LIST, .schema = &trace_source_schema),
           F(program, OPTIONAL, .schema = &program_schema),
           F(allocators, LIST, REQUIRED, .schema = &entry_schema));
#undef F

struct results *results_new(void) { return schema_new(&results_schema); }
struct trace_source *trace_source_new(void) { return schema_new(&trace_source_schema); }
struct entry *entry_new(void) { return schema_new(&entry_schema); }
struct row *row_new(void) { return schema_new(&row_schema); }

void results_free(struct results *results) { schema_free(&results_schema, results); }
void trace_source_free(struct trace_source *source) { schema_free(&trace_source_schema, source); }
void entry_free(struct entry *entry) { schema_free(&entry_schema, entry); }
void row_free(struct row *row) { schema_free(&row_schema, row); }

struct results *results_begin(void)
{
    struct results *results = results_new();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    struct utsname system;
    uname(&system);
    results->schema = RESULTS_SCHEMA;
    results->version = BENCH_VERSION;
    results->date = text_intern(text_take(g_date_time_format(now, "%FT%TZ")));
    struct machine *machine = &results->machine;
    machine->cpu = machine_cpu();
    machine->kernel =
        text_intern(text_format("%s %s %s", system.sysname, system.release, system.machine));
    machine->libc = text_intern(text_format("glibc %s", gnu_get_libc_version()));
    machine->huge_pages = machine_huge_pages();
    machine->cores = sysconf(_SC_NPROCESSORS_ONLN);
    machine->memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return results;
}

void row_set_heap(struct row *row, uint64_t peak_bytes, uint64_t heap_bytes)
{
    row->heap_bytes = heap_bytes || !peak_bytes ? (int64_t)heap_bytes : -1;
    row->util = heap_bytes ? (double)peak_bytes / (double)heap_bytes : NAN;
}

bool entry_is_resident(const struct entry *entry) { return entry->util_basis == BASIS_RESIDENT; }

const char *entry_settings_text(const struct entry *entry)
{
    const char *text = "";
    for (guint i = 0; entry->settings && i < entry->settings->len; i++) {
        g_auto(GStrv) halves = g_strsplit(entry->settings->pdata[i], "=", 2);
        text = text_format("%s%s%s=%s", text, i ? " " : "", halves[0], text_shell_word(halves[1]));
    }
    return text;
}

const char *entry_use_line(const struct entry *entry, const char *preload, const char *command)
{
    bool has_constants = entry->origin == ORIGIN_SOURCE || entry->origin == ORIGIN_BUNDLED;
    const char *settings = has_constants ? "" : entry_settings_text(entry);
    return text_format("%s%s%s%s",
                       preload ? text_format("LD_PRELOAD=%s ", text_shell_word(preload)) : "",
                       settings, *settings ? " " : "", command);
}

unsigned entry_valid_traces(const struct entry *entry)
{
    unsigned count = 0;
    list_each (const struct row, row, entry->traces)
        count += row->valid;
    return count;
}

const struct row *entry_first_fault(const struct entry *entry)
{
    list_each (const struct row, row, entry->traces)
        if (row->fault)
            return row;
    return NULL;
}

/* Entries and rows both begin with their name. */
static void *find_named(const GPtrArray *list, const char *name)
{
    list_each (const char *, item, list)
        if (strcmp(*item, name) == 0)
            return (void *)item;
    return NULL;
}

struct entry *results_find(const struct results *results, const char *name)
{
    return find_named(results->allocators, name);
}

struct row *entry_find(const struct entry *entry, const char *name)
{
    return find_named(entry->traces, name);
}

bool results_all_valid(const struct results *results)
{
    list_each (const struct entry, entry, results->allocators)
        if (!entry->valid)
            return false;
    return true;
}

struct results *results_copy(const struct results *results)
{
    return schema_copy(&results_schema, results);
}

char *results_to_json(const struct results *results, const char *folder)
{
    return schema_write(&results_schema, results, folder);
}
