#include "explain/effort.h"
#include "report/table.h"
#include "util/list.h"
#include "util/text.h"

enum { SHOWN_FUNCTIONS = 5 };

/* memcpy moves about so many bytes in the time of a step. */
enum { BYTES_A_STEP = 16 };

static const char *number_text(double number)
{
    return number >= 10 ? cell_whole(number) : text_format("%.2g", number);
}

static const char *turns_text(const struct hotspot *hotspot)
{
    return hotspot->request ? text_format("%s a %s", number_text(hotspot->turns), hotspot->request)
                            : "";
}

void effort_as_text(const struct effort *effort, int64_t requests, GString *out)
{
    g_string_append_printf(out, "\nThe work is %s, or %s a request:\n\n",
                           text_counted((uint64_t)effort->steps, "step"),
                           number_text((double)effort->steps / (double)requests));
    struct table *table = table_new("lrll", "function", "share", "busiest line", "its turns");
    for (guint i = 0; i < MIN(effort->functions->len, SHOWN_FUNCTIONS); i++) {
        const struct hotspot *hotspot = effort->functions->pdata[i];
        double share = (double)hotspot->steps / (double)effort->steps;
        if (share >= 0.005)
            table_add(table, hotspot->function, cell_percent(share), hotspot->source,
                      turns_text(hotspot));
    }
    table_as_text(table, out);
    if (effort->copy_source)
        g_string_append_printf(out, "\nIt also copies %s, most of it in %s, %s.%s\n",
                               text_size((uint64_t)effort->copied_bytes), effort->copy_function,
                               effort->copy_source,
                               effort->copied_bytes / BYTES_A_STEP > 2 * effort->steps
                                   ? " That probably takes longer than the steps."
                                   : "");
}
