#include "grade/gradebook.h"
#include "report/csv.h"
#include "util/list.h"
#include "util/text.h"
#include <math.h>

#define FIRST_COLUMNS                                                                              \
    "name,valid,perf_index,util,kops,traces_valid,fault_kind,fault_trace,bits,static_bytes"
#define HANDIN_COLUMNS ",id,file,points,supersedes,note"

const struct output_kind gradebook_file = {"a grades.csv",
                                           FIRST_COLUMNS "(" HANDIN_COLUMNS ")?\r?\n"};

const char *gradebook_note(const struct entry *entry)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();
    list_add(notes, entry->handin->problem);
    g_ptr_array_extend(notes, entry->handin->notes, NULL, NULL);
    return text_join(notes, "; ");
}

static void add_row(const struct entry *entry, GString *out)
{
    TEXT_SCOPE;
    const struct row *faulty = entry_first_fault(entry);
    csv_add_text(out, entry->name);
    csv_add_flag(out, entry->valid);
    csv_add_number(out, entry->perf_index ? entry->perf_index->total : NAN);
    csv_add_number(out, entry->util);
    csv_add_number(out, entry->kops);
    csv_add_whole(out, entry_valid_traces(entry));
    csv_add_text(out, faulty ? fault_name(faulty->fault) : NULL);
    csv_add_text(out, faulty ? faulty->name : NULL);
    csv_add_whole(out, entry->bits);
    csv_add_whole(out, entry->static_bytes);
    csv_add_text(out, entry->handin->id);
    csv_add_text(out, entry->handin->file);
    csv_add_number(out, round(100 * entry->points) / 100);
    csv_add_text(out, text_join(entry->handin->supersedes, "; "));
    csv_add_text(out, gradebook_note(entry));
    csv_end_row(out);
}

void gradebook_as_csv(const GPtrArray *graded, GString *out)
{
    g_string_append(out, FIRST_COLUMNS HANDIN_COLUMNS "\n");
    list_each (const struct results, results, graded)
        add_row(results->allocators->pdata[0], out);
}
