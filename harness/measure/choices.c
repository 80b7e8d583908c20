#include "measure/choices.h"
#include "plugin/plugin.h"
#include "util/list.h"
#include <math.h>

#define DEFAULT_TIME 0.2

void choices_init(struct choices *choices)
{
    *choices = (struct choices){.allocators = g_ptr_array_new(),
                                .files = g_ptr_array_new(),
                                .folders = g_ptr_array_new(),
                                .suites = g_ptr_array_new(),
                                .reference_kops = NAN,
                                .timeout = NAN,
                                .time = NAN,
                                .heap_limit = -1,
                                .pool_bytes = -1};
}

void choices_clear(struct choices *choices)
{
    g_ptr_array_unref(choices->allocators);
    g_ptr_array_unref(choices->files);
    g_ptr_array_unref(choices->folders);
    g_ptr_array_unref(choices->suites);
}

struct timing choices_timing(const struct choices *choices)
{
    struct timing timing = {.extent = TIME_WHOLE_BUDGET,
                            .budget_secs = choices->time,
                            .touches = choices->touch,
                            .has_latency = choices->latency,
                            .counts_work = choices->work};
    if (choices->check_only) {
        timing.extent = TIME_NOTHING;
        timing.budget_secs = NAN;
    } else if (isnan(choices->time)) {
        timing.extent = TIME_UNTIL_PRECISE;
        timing.budget_secs = DEFAULT_TIME;
    }
    return timing;
}

bool choices_spread(struct choices *choices, GError **error)
{
    g_autoptr(GPtrArray) named = g_steal_pointer(&choices->allocators);
    choices->allocators = g_ptr_array_new();
    list_each (const char, text, named)
        if (!plugin_spread(text, choices_lab_options(choices), choices->allocators, error))
            return false;
    return true;
}
