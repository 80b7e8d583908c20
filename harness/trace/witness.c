#include "trace/witness.h"
#include <inttypes.h>
#include <stddef.h>
#include <string.h>

/* clang-format off */
#define FIGURE(member) {#member, offsetof(struct witness, member)}
/* clang-format on */
static const struct figure {
    const char *name;
    size_t offset;
} figures[] = {FIGURE(peak_rss_bytes), FIGURE(mean_rss_bytes), FIGURE(end_bytes), FIGURE(cpu_ms)};

int64_t *witness_figure(struct witness *witness, const char *name, size_t length)
{
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        if (strlen(figures[i].name) == length &&
            g_ascii_strncasecmp(name, figures[i].name, length) == 0)
            return (int64_t *)((char *)witness + figures[i].offset);
    return NULL;
}

void witness_append(GString *text, const struct witness *witness)
{
    if (witness->command)
        g_string_append_printf(text, "p command %s\n", witness->command);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        int64_t value = *(const int64_t *)((const char *)witness + figures[i].offset);
        if (value >= 0)
            g_string_append_printf(text, "p %s %" PRId64 "\n", figures[i].name, value);
    }
}

struct witness witness_copy(const struct witness *witness)
{
    struct witness copy = *witness;
    copy.command = g_strdup(witness->command);
    return copy;
}
