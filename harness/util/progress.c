#include "util/progress.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

static atomic_bool is_shown;
static char prefix[64];

void progress_set_prefix(const char *text) { snprintf(prefix, sizeof prefix, "%s", text); }

void progress_show(const char *activity, size_t done, size_t total)
{
    if (!isatty(STDERR_FILENO))
        return;
    is_shown = true;
    if (total)
        fprintf(stderr, "\r%s%s %zu/%zu\033[K", prefix, activity, done, total);
    else
        fprintf(stderr, "\r%s%s %zu\033[K", prefix, activity, done);
}

void progress_clear(void)
{
    if (atomic_exchange(&is_shown, false))
        fputs("\r\033[K", stderr);
}
