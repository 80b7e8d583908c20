#include "util/error.h"
#include "util/text.h"
#include <stdio.h>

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
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fprintf(stderr, "bench: %s\n", text_lines(message));
}
