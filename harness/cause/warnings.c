#include "cause/warnings.h"
#include "util/text.h"
#include <string.h>

/* The compiler's own words could quote a header of the course. */
static const struct warning {
    const char *option, *meaning;
    enum warning_weight weight;
} known[] = {
    {"return-type", "the function can end without returning a value", WARNINGS_GRAVE},
    {"uninitialized", "a variable is used before it is set", WARNINGS_GRAVE},
    {"pointer-to-int-cast", "a pointer is cut down to a smaller integer", WARNINGS_ALL},
    {"int-to-pointer-cast", "a smaller integer is taken for a pointer", WARNINGS_ALL},
    {"sizeof-pointer-memaccess", "sizeof measures the pointer, not what it points to",
     WARNINGS_ALL},
    {"misleading-indentation", "the indentation does not match the braces", WARNINGS_ALL},
    {"unused-value", "a value is worked out and dropped", WARNINGS_ALL},
};

static const struct warning *find(const char *option)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(known[i].option, option))
            return &known[i];
    return NULL;
}

/* gcc names the function on a line before its warnings. A checker or a printer is not at fault. */
static bool is_about_debugging(const char *warnings, int position)
{
    const char *heading = g_strrstr_len(warnings, position, ": In function ");
    return heading &&
           g_regex_match_simple("^.*(?i)(check|print|debug|dump)", heading, G_REGEX_RAW, 0);
}

const char *warnings_blame(struct dossier *dossier, enum warning_weight weight)
{
    const char *file = dossier->file;
    g_autoptr(GRegex) regex =
        g_regex_new("([^/\\n]+):(\\d{1,9}):\\d+: warning: .*\\[-W([-a-z]+)\\]$",
                    G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *cause = NULL;
    for (g_regex_match(regex, dossier->warnings, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        const struct warning *warning = find(parts[3]);
        int position = 0;
        g_match_info_fetch_pos(match, 0, &position, NULL);
        if (!warning || warning->weight > weight || !g_str_equal(parts[1], file) ||
            is_about_debugging(dossier->warnings, position))
            continue;
        struct place place = {.function = "",
                              file,
                              text_intern(text_name(file)),
                              (unsigned)strtoul(parts[2], NULL, 10)};
        dossier_name(dossier, &place, ACCESS_IN_INIT, warning->meaning);
        if (!cause)
            cause = text_format("The compiler warns that %s (%s). That is a possible cause.",
                                warning->meaning, place_text(&place));
    }
    return cause;
}
