#include "report/label_text.h"
#include "util/text.h"
#include <string.h>

static double width_in_ems(const char *at)
{
    if (g_utf8_get_char(at) > 127)
        return g_unichar_iswide(g_utf8_get_char(at)) ? 1.25 : 0.9;
    if (strchr("ijlI.,:;' ", *at))
        return 0.31;
    if (strchr("frt-/()[]", *at))
        return 0.39;
    if (strchr("mwMW@%", *at))
        return 0.98;
    if (strchr("cksvxyz_*", *at))
        return 0.56;
    return g_ascii_islower(*at) || g_ascii_isdigit(*at) ? 0.63 : 0.8;
}

double label_width(const char *text, double font_size)
{
    double ems = 0;
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        ems += width_in_ems(at);
    return ems * font_size;
}

const char *label_shorten(const char *text, double font_size, double width)
{
    if (label_width(text, font_size) <= width)
        return text_copy(text);
    const char *head_end = text, *tail = text + strlen(text);
    for (double ems = width / font_size - 1;;) {
        const char *previous = g_utf8_prev_char(tail);
        ems -= width_in_ems(head_end) + width_in_ems(previous);
        if (ems < 0)
            return text_format("%.*s…%s", (int)(head_end - text), text, tail);
        head_end = g_utf8_next_char(head_end);
        tail = previous;
    }
}
