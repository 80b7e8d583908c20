#include "grade/hidden.h"
#include "util/list.h"
#include "util/text.h"

bool hidden_is_in(const struct results *results)
{
    list_each (const struct trace_source, source, results->traces)
        if (source->hidden)
            return true;
    return false;
}

static struct row *blank_row(const struct row *row, const char *name, bool has_run)
{
    struct row *blank = row_new();
    blank->name = name;
    blank->valid = row->valid;
    if (row->fault) {
        blank->fault = fault_new(has_run ? FAULT_HIDDEN : FAULT_BUILD);
        blank->fault->message =
            g_strdup(has_run ? "The course hides this trace, and with it the details of the fault."
                             : row->fault->message);
    }
    return blank;
}

struct results *hidden_redact(const struct results *results, bool has_run)
{
    struct results *copy = results_copy(results);
    struct entry *entry = copy->allocators->pdata[0];
    copy->suite = "the course's";
    for (guint i = 0, count = 0; i < copy->traces->len; i++) {
        struct trace_source *source = copy->traces->pdata[i];
        struct row *row = entry->traces->pdata[i];
        g_clear_pointer(&row->samples, g_array_unref); /* all rows have them, or none */
        g_clear_pointer(&row->yardstick_secs, g_array_unref);
        if (!source->hidden)
            continue;
        struct trace_source *blank = trace_source_new();
        blank->name = text_intern(text_format("hidden trace %u", ++count));
        blank->hidden = true;
        blank->weight = source->weight;
        entry->traces->pdata[i] = blank_row(row, blank->name, has_run);
        copy->traces->pdata[i] = blank;
        row_free(row);
        trace_source_free(source);
    }
    return copy;
}
