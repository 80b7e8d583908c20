#include "report/results.h"
#include "plugin/edition.h"
#include "report/schema.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/output.h"
#include "util/shortage.h"
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 256 << 20 };

#define REQUIRED .is_required = true

#define F(...) FIELD(struct machine, __VA_ARGS__)
static const struct schema machine_schema =
    SCHEMA(struct machine, F(cpu, NAME), F(cores, INT), F(memory_bytes, INT), F(kernel, NAME),
           F(libc, NAME), F(loop_ns, REAL));
#undef F

#define F(...) FIELD(struct scoring, __VA_ARGS__)
static const struct schema scoring_schema =
    SCHEMA(struct scoring, F(name, NAME, REQUIRED), F(util_weight, REAL), F(util_min, REAL),
           F(util_max, REAL), F(kops_min, REAL), F(kops_max, REAL), F(reference_kops, REAL),
           F(mean, NAME), F(trace_weights, BOOL), F(alignment, INT), F(heap_limit, INT));
#undef F

#define F(...) FIELD(struct settings, __VA_ARGS__)
static const struct schema settings_schema =
    SCHEMA(struct settings, F(time, REAL), F(timeout, REAL), F(heap_limit, INT), F(touch, BOOL));
#undef F

#define F(...) FIELD(struct trace_source, __VA_ARGS__)
static const struct schema trace_source_schema =
    SCHEMA(struct trace_source, F(name, NAME, REQUIRED), F(suite, NAME), F(path, PATH),
           F(hash, NAME), F(weight, INT, REQUIRED));
#undef F

#define F(...) FIELD(struct fault, __VA_ARGS__)
static const struct schema fault_schema = SCHEMA(
    struct fault, F(kind, NAME, REQUIRED), F(op, INT), F(line, INT), F(message, TEXT, REQUIRED),
    F(source, NAME), F(backtrace, NAMES), F(reproduce, NAME), F(debug, NAME));
#undef F

#define F(...) FIELD(struct row, __VA_ARGS__)
static const struct schema row_schema = SCHEMA(
    struct row, F(name, NAME, REQUIRED), F(ops, INT, REQUIRED), F(valid, BOOL, REQUIRED),
    F(peak_bytes, INT, REQUIRED), F(heap_bytes, INT), F(util, REAL), F(util_coarse, BOOL),
    F(secs, REAL), F(kops, REAL), F(timed_in_check, BOOL), F(samples, REALS),
    F(yardstick_secs, REALS), F(emulated, NAMES), F(fault, OPTIONAL, .schema = &fault_schema));
#undef F

#define F(...) FIELD(struct perf_index, __VA_ARGS__)
static const struct schema perf_index_schema = SCHEMA(
    struct perf_index, F(util, REAL, REQUIRED), F(thru, REAL, REQUIRED), F(total, REAL, REQUIRED));
#undef F

#define F(...) FIELD(struct latency, __VA_ARGS__, REQUIRED)
static const struct schema latency_schema =
    SCHEMA(struct latency, F(request, NAME), F(count, INT), F(median_ns, INT), F(p99_ns, INT),
           F(worst_ns, INT));
#undef F

#define F(...) FIELD(struct entry, __VA_ARGS__)
static const struct schema entry_schema = SCHEMA(
    struct entry, F(name, NAME, REQUIRED), F(family, NAME), F(origin, NAME), F(id, NAME),
    F(path, PATH), F(build, NAME), F(served_by, NAME), F(settings, PAIRS), F(bits, INT, REQUIRED),
    F(valid, BOOL, REQUIRED), F(static_bytes, INT), F(startup_bytes, INT), F(util, REAL),
    F(util_basis, NAME, REQUIRED), F(util_ci, REALS), F(kops, REAL), F(kops_ci, REALS),
    F(perf_index, OPTIONAL, .schema = &perf_index_schema),
    F(latency, LIST, .schema = &latency_schema), F(fault_at_64, OPTIONAL, .schema = &fault_schema),
    F(traces, LIST, REQUIRED, .schema = &row_schema));
#undef F

#define F(...) FIELD(struct results, __VA_ARGS__)
static const struct schema results_schema =
    SCHEMA(struct results, F(schema, INT, REQUIRED), F(version, NAME), F(date, NAME),
           F(machine, STRUCT, .schema = &machine_schema),
           F(scoring, STRUCT, REQUIRED, .schema = &scoring_schema),
           F(settings, STRUCT, .schema = &settings_schema), F(suite, NAME),
           F(traces, LIST, .schema = &trace_source_schema),
           F(allocators, LIST, REQUIRED, .schema = &entry_schema));
#undef F

struct results *results_new(void) { return schema_new(&results_schema); }
struct trace_source *trace_source_new(void) { return schema_new(&trace_source_schema); }
struct entry *entry_new(void) { return schema_new(&entry_schema); }
struct row *row_new(void) { return schema_new(&row_schema); }
struct fault *fault_new(void) { return schema_new(&fault_schema); }

void results_free(struct results *results) { schema_free(&results_schema, results); }
void entry_free(struct entry *entry) { schema_free(&entry_schema, entry); }
void fault_free(struct fault *fault) { schema_free(&fault_schema, fault); }

bool entry_is_resident(const struct entry *entry)
{
    return strcmp(entry->util_basis, "resident") == 0;
}

const char *entry_settings_text(const struct entry *entry)
{
    const char *text = "";
    for (guint i = 0; entry->settings && i < entry->settings->len; i++) {
        g_auto(GStrv) halves = g_strsplit(entry->settings->pdata[i], "=", 2);
        text = text_format("%s%s%s=%s", text, i ? " " : "", halves[0], text_shell_word(halves[1]));
    }
    return text;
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

char *results_to_json(const struct results *results, const char *folder)
{
    return schema_write(&results_schema, results, folder);
}

static guint length_of(const GArray *array) { return array ? array->len : 0; }

static bool are_positive(const GArray *reals)
{
    for (guint i = 0; i < length_of(reals); i++)
        if (g_array_index(reals, double, i) <= 0)
            return false;
    return true;
}

/* The reports index and divide by these without looking again. */
static bool is_consistent(const struct results *results, const struct entry *entry)
{
    if (entry->traces->len != results->traces->len || entry->valid != !entry_first_fault(entry) ||
        (entry->kops_ci && entry->kops_ci->len != 2) ||
        (entry->util_ci && entry->util_ci->len != 2) || entry->kops < 1e-9 || entry->kops > 1e15)
        return false;
    const struct row *first = entry->traces->pdata[0];
    for (guint i = 0; i < entry->traces->len; i++) {
        const struct row *row = entry->traces->pdata[i];
        const struct trace_source *source = results->traces->pdata[i];
        if (row->name != source->name || row->valid != !row->fault || row->secs <= 0 ||
            row->kops <= 0 || length_of(row->samples) != length_of(row->yardstick_secs) ||
            (entry->valid && length_of(row->samples) != length_of(first->samples)) ||
            !are_positive(row->samples) || !are_positive(row->yardstick_secs))
            return false;
    }
    return results_find(results, entry->name) == entry;
}

/* A file that a script wrote may have the figures alone, and not what it takes to repeat the run.
 */
static bool fill_gaps(struct results *results, GError **error)
{
    struct scoring *scoring = &results->scoring;
    if (isnan(scoring->util_weight + scoring->util_min + scoring->util_max) || !scoring->mean) {
        const struct edition *edition = edition_find(scoring->name, error);
        if (!edition)
            return false;
        *scoring = edition->scoring;
    }
    results->suite = results->suite ? results->suite : "unnamed";
    list_each (struct entry, entry, results->allocators) {
        entry->family = entry->family ? entry->family : entry->name;
        if (isnan(results->settings.time) && !isnan(entry->kops))
            results->settings.time = 0;
        if (results->traces->len)
            continue;
        list_each (const struct row, row, entry->traces) {
            struct trace_source *source = trace_source_new();
            source->name = row->name;
            source->weight = WEIGHT_BOTH;
            list_add(results->traces, source);
        }
    }
    return true;
}

static bool read_model(const json_t *json, const char *folder, struct results *results,
                       GError **error)
{
    json_int_t schema = json_integer_value(json_object_get(json, "schema"));
    if (schema > RESULTS_SCHEMA)
        return fail(error, "it has schema %lld, which needs a newer bench", schema);
    if (schema < 1)
        return fail(error, "it is not a results file; make one with --json or -o");
    if (!schema_read(&results_schema, json, folder, results, error) || !fill_gaps(results, error))
        return false;
    if (!results->traces->len || !results->allocators->len)
        return fail(error, "it has no traces or no allocators; measure again");
    list_each (const struct entry, entry, results->allocators)
        if (!is_consistent(results, entry))
            return fail(error, "the results of %s contradict the rest; measure again", entry->name);
    return true;
}

static json_t *parse(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size > MAX_FILE_BYTES) {
        error_set(error, "%s: it is above 256 MiB, the limit for a results file", path);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, "%s: %s", path, shortage_explain(errno, "check the path"));
        return NULL;
    }
    (void)!fscanf(file, "\xef\xbb\xbf"); /* a byte order mark, which jansson refuses */
    json_error_t problem;
    json_t *json = json_loadf(file, JSON_REJECT_DUPLICATES, &problem);
    fclose(file);
    if (!json)
        error_set(error, "%s:%d: %s; give a results file made with --json or -o", path,
                  problem.line, problem.text);
    return json;
}

struct results *results_read(const char *path, GError **error)
{
    json_auto_t *json = parse(path, error);
    if (!json)
        return NULL;
    RESULTS_AUTO *results = results_new();
    const char *folder = path_is_file(path) ? path_folder(path_absolute(path)) : ".";
    if (!read_model(json, folder, results, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&results);
}
