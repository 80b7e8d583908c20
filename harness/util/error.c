#include "util/error.h"
#include "util/progress.h"
#include "util/shortage.h"
#include "util/text.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    GQuark domain = g_quark_from_static_string("bench");
    g_propagate_error(error, g_error_new_valist(domain, STATUS_USAGE, format, arguments));
    va_end(arguments);
}

void note(const char *format, ...)
{
    va_list arguments;
    TEXT_SCOPE;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    progress_clear();
    fprintf(stderr, "bench: %s\n", text_lines(message));
}

_Noreturn void fatal(const char *what, const char *reason)
{
    note("%s: %s", what, reason);
    _exit(STATUS_USAGE);
}

void require(bool succeeded, const char *otherwise)
{
    if (!succeeded)
        fatal(otherwise, shortage_explain(errno, NULL));
}
