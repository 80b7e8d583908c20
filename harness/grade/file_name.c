#include "grade/file_name.h"
#include "util/text.h"
#include <stdlib.h>

#define FLAGS (G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_DOLLAR_ENDONLY)

enum { BARE = 1, NUMBER_BEFORE, STEM, NUMBER_AFTER, NUMBER_IN_BRACKETS, CODE, ARCHIVE };

static void *compile_pattern(void *unused)
{
    (void)unused;
    return g_regex_new("^((?:(\\d{1,9})_)?(.+?)(?:[-_ ]v?(\\d{1,9})| ?\\((\\d{1,9})\\))?)"
                       "(?:\\.([ch])(?:\\.txt)?|\\.(" FILE_NAME_ARCHIVE ")|\\.\\w{1,5})$",
                       FLAGS, 0, NULL);
}

static const char *part(const GMatchInfo *match, int number)
{
    const char *text = text_take(g_match_info_fetch(match, number));
    return text ? text : "";
}

struct file_name file_name_parse(const char *name)
{
    static GOnce once = G_ONCE_INIT;
    struct file_name parsed = {FILE_OTHER, name, name, name, -1};
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(g_once(&once, compile_pattern, NULL), name, 0, &match))
        return parsed;
    const char *code = part(match, CODE);
    parsed.bare = part(match, BARE);
    if (*code)
        parsed.type = g_ascii_tolower(*code) == 'c' ? FILE_SOURCE : FILE_HEADER;
    else if (*part(match, ARCHIVE))
        parsed.type = FILE_ARCHIVE;
    else
        return parsed;
    parsed.plain = *code ? text_format("%s.%s", parsed.bare, code) : name;
    parsed.original = text_format("%s.%s", part(match, STEM), code);
    static const int numbers[] = {NUMBER_IN_BRACKETS, NUMBER_AFTER, NUMBER_BEFORE};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (*part(match, numbers[i]))
            parsed.version = strtol(part(match, numbers[i]), NULL, 10);
    return parsed;
}

bool file_name_is_litter(const char *name)
{
    static const char *const litter[] = {"__MACOSX",   "Thumbs.db", "desktop.ini",
                                         "lost+found", "Icon\r",    NULL};
    return g_strv_contains(litter, name);
}
