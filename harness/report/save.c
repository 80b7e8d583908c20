#include "report/save.h"
#include "report/form.h"
#include "util/files.h"
#include <string.h>

const struct output_kind results_file = {"a results file",
                                         "\\{\\s*\"schema\": ?\\d+,\\s*\"version\":"};
static const struct output_kind csv_file = {"a results.csv",
                                            "allocator,(trace,bits,valid|valid,dropped),"};

bool save_prepare(const char *folder, GError **error)
{
    return folder_prepare_output(folder, error) &&
           output_check(path_join(folder, "results.json"), &results_file, error) &&
           output_check(path_join(folder, "results.csv"), &csv_file, error);
}

bool save_json(const struct results *results, const char *folder, GError **error)
{
    g_autofree char *text = results_to_json(results, folder);
    g_autoptr(GString) json = g_string_new(text);
    return output_write(path_join(folder, "results.json"), &results_file, json, error);
}

bool save_results(const struct results *results, const char *folder, GError **error)
{
    g_autoptr(GString) csv = g_string_new(NULL);
    form_of(results)->csv(csv, results);
    return save_json(results, folder, error) &&
           output_write(path_join(folder, "results.csv"), &csv_file, csv, error);
}
