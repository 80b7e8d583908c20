#include "report/csv.h"
#include "model/schema.h"
#include "util/list.h"
#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void csv_add_text(GString *out, const char *text)
{
    if (text && *text) {
        bool is_formula = strchr("=+-@", text[strspn(text, " \t")]);
        g_autofree char *cell = g_strconcat(is_formula ? "'" : "", text, NULL);
        size_t start = out->len, length = strlen(cell);
        if (strpbrk(cell, ",;\"\n ")) {
            g_string_set_size(out, start + csv_write(NULL, 0, cell, length));
            csv_write(out->str + start, out->len - start, cell, length);
        } else {
            g_string_append(out, cell);
        }
    }
    g_string_append_c(out, ',');
}

void csv_add_number(GString *out, double number)
{
    if (isfinite(number))
        g_string_append_printf(out, "%.*g", SCHEMA_DIGITS, number);
    g_string_append_c(out, ',');
}

void csv_add_whole(GString *out, int64_t number)
{
    if (number >= 0)
        g_string_append_printf(out, "%" PRId64, number);
    g_string_append_c(out, ',');
}

void csv_add_flag(GString *out, bool flag) { g_string_append(out, flag ? "true," : "false,"); }
void csv_end_row(GString *out) { out->str[out->len - 1] = '\n'; }

static void add_row(GString *out, const struct entry *entry, const struct row *row)
{
    csv_add_text(out, entry->name);
    csv_add_text(out, row->name);
    csv_add_whole(out, entry->bits);
    csv_add_flag(out, row->valid);
    csv_add_whole(out, row->ops);
    csv_add_whole(out, row->peak_bytes);
    csv_add_whole(out, row->heap_bytes);
    csv_add_number(out, row->util);
    csv_add_text(out, basis_words[entry->util_basis]);
    csv_add_number(out, row->secs);
    csv_add_number(out, row->kops);
    csv_add_text(out, row->fault ? fault_name(row->fault) : NULL);
    csv_add_number(out, entry->util);
    csv_add_number(out, entry->kops);
    csv_add_number(out, entry->perf_index ? entry->perf_index->total : NAN);
}

static void add_method(GString *out, const struct row *row)
{
    csv_add_text(out, row->threads_merged ? "one thread" : method_words[row->method]);
    csv_add_number(out, row->usage ? round(row->usage->gauges[MEAN_MEMORY].value) : NAN);
    csv_add_number(out, row->usage ? round(row->usage->gauges[END_MEMORY].value) : NAN);
}

static bool has_methods(const struct results *results)
{
    list_each (const struct entry, entry, results->allocators)
        list_each (const struct row, row, entry->traces)
            if (row->method || row->threads_merged)
                return true;
    return false;
}

void csv_add_results(GString *out, const struct results *results)
{
    bool shows_methods = has_methods(results);
    g_string_append_printf(
        out,
        "allocator,trace,bits,valid,ops,peak_bytes,heap_bytes,util,util_basis,secs,"
        "kops,fault_kind,mean_util,total_kops,perf_index%s%s\n",
        shows_methods ? ",method,mean_rss_bytes,end_bytes" : "",
        results->settings.work ? ",work,copied_bytes" : "");
    list_each (const struct entry, entry, results->allocators)
        list_each (const struct row, row, entry->traces) {
            add_row(out, entry, row);
            if (shows_methods)
                add_method(out, row);
            if (results->settings.work) {
                csv_add_whole(out, row->work);
                csv_add_whole(out, row->copied_bytes);
            }
            csv_end_row(out);
        }
}

static void add_gauge(GString *out, const struct gauge *gauge, bool is_whole)
{
    const double *ci = gauge->ci ? (double *)gauge->ci->data : (const double[]){NAN, NAN};
    const double amounts[] = {gauge->value, ci[0], ci[1]};
    for (size_t i = 0; i < G_N_ELEMENTS(amounts); i++)
        csv_add_number(out, is_whole ? round(amounts[i]) : amounts[i]);
    csv_add_whole(out, gauge_count(gauge));
    csv_add_number(out, gauge->vs_glibc.ratio);
    csv_add_number(out, gauge->vs_glibc.low);
    csv_add_number(out, gauge->vs_glibc.high);
    csv_add_text(out, verdict_words[gauge->vs_glibc.verdict]);
}

void csv_add_program(GString *out, const struct results *results)
{
    static const char *const parts[] = {"",       "_low",       "_high",       "_runs",
                                        "_ratio", "_ratio_low", "_ratio_high", "_verdict"};
    g_string_append(out, "allocator,valid,dropped,");
    for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
        for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
            g_string_append_printf(out, "%s%s,", quantities[quantity].key, parts[i]);
    g_string_append(out, "failure\n");
    list_each (const struct entry, entry, results->allocators) {
        csv_add_text(out, entry->name);
        csv_add_flag(out, entry->valid);
        csv_add_flag(out, entry->usage->dropped);
        for (enum quantity quantity = 0; quantity < QUANTITIES; quantity++)
            add_gauge(out, &entry->usage->gauges[quantity], quantities[quantity].is_memory);
        csv_add_text(out, entry->usage->failure);
        csv_end_row(out);
    }
}
