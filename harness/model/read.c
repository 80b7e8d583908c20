#include "model/read.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/shortage.h"
#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_FILE_BYTES = 256 << 20 };

static guint length_of(const GArray *array) { return array ? array->len : 0; }

static bool are_positive(const GArray *reals)
{
    for (guint i = 0; i < length_of(reals); i++)
        if (g_array_index(reals, double, i) <= 0)
            return false;
    return true;
}

static bool is_sound_gauge(const struct gauge *gauge)
{
    return are_positive(gauge->samples) && are_positive(gauge->ci) && !(gauge->value <= 0) &&
           !(gauge->value > 1e15) && (!gauge->ci || gauge->ci->len == 2);
}

static bool has_sound_timeline(const struct usage *usage)
{
    return length_of(usage->timeline_secs) == length_of(usage->timeline_rss_bytes);
}

static bool is_sound(const struct entry *entry)
{
    const struct usage *usage = entry->usage;
    if (!usage || entry->traces->len || entry->valid != !usage->failure ||
        !has_sound_timeline(usage))
        return false;
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
        if (!is_sound_gauge(&usage->gauges[quantity]))
            return false;
    return true;
}

static bool is_sound_row(const struct row *row)
{
    for (size_t i = 0; row->usage && i < G_N_ELEMENTS(cold_quantities); i++)
        if (!is_sound_gauge(&row->usage->gauges[cold_quantities[i]]))
            return false;
    return !row->usage || (row->method == METHOD_COLD && has_sound_timeline(row->usage));
}

/* The reports index and divide by these without looking again. */
static bool is_consistent(const struct results *results, const struct entry *entry)
{
    if (results_find(results, entry->name) != entry)
        return false;
    if (results->program)
        return results->program->command->len && is_sound(entry);
    if (entry->traces->len != results->traces->len || entry->valid != !entry_first_fault(entry) ||
        (entry->kops_ci && entry->kops_ci->len != 2) ||
        (entry->util_ci && entry->util_ci->len != 2) || entry->kops < 1e-9 || entry->kops > 1e15)
        return false;
    const struct row *first = entry->traces->pdata[0];
    for (guint i = 0; i < entry->traces->len; i++) {
        const struct row *row = entry->traces->pdata[i];
        const struct trace_source *source = results->traces->pdata[i];
        if (strcmp(row->name, source->name) != 0 || row->valid != !row->fault || row->secs <= 0 ||
            row->kops <= 0 || (MIN(row->ops, row->peak_bytes) < 0 && !source->hidden) ||
            !is_sound_row(row) || length_of(row->samples) != length_of(row->yardstick_secs) ||
            (entry->valid && length_of(row->samples) != length_of(first->samples)) ||
            !are_positive(row->samples) || !are_positive(row->yardstick_secs))
            return false;
    }
    return true;
}

/* A file that a script wrote may have the figures alone, and not what it takes to repeat the run.
 */
static bool fill_gaps(struct results *results, GError **error)
{
    struct scoring *scoring = &results->scoring;
    if (isnan(scoring->util_weight + scoring->util_min + scoring->util_max) || !scoring->mean) {
        const struct scoring *known = scoring_find(scoring->name, error);
        if (!known)
            return false;
        *scoring = *known;
    }
    if (!results->suite && !results->program)
        results->suite = "unnamed";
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
    if (!(results->traces->len || results->program) || !results->allocators->len)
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
    g_autoptr(Results) results = results_new();
    const char *folder = path_is_file(path) ? path_folder(path_absolute(path)) : ".";
    if (!read_model(json, folder, results, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&results);
}
