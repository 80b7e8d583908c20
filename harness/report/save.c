#include "report/save.h"
#include "report/csv.h"
#include "util/files.h"
#include <string.h>

bool save_prepare(const char *folder, GError **error)
{
    return folder_prepare_output(folder, error) &&
           file_prepare_output(path_join(folder, "results.json"), error) &&
           file_prepare_output(path_join(folder, "results.csv"), error);
}

bool save_results(const struct results *results, const char *folder, GError **error)
{
    g_autofree char *json = results_to_json(results, folder);
    g_autoptr(GString) csv = g_string_new(NULL);
    csv_add_results(csv, results);
    return file_write(path_join(folder, "results.json"), json, strlen(json), error) &&
           file_write(path_join(folder, "results.csv"), csv->str, csv->len, error);
}
