#include "plugin/constants.h"
#include "util/list.h"
#include "util/text.h"
#include <string.h>

#define OPTIONS (G_REGEX_RAW | G_REGEX_MULTILINE)
#define DIRECTIVE "^(?:\\xef\\xbb\\xbf)?[ \\t]*#[ \\t]*"
#define REST_OF_LINE "(?:\\\\\\r?\\n|[^\\r\\n])*"

char *constants_code_of(const GString *text)
{
    char *code = g_memdup2(text->str, text->len + 1);
    g_autoptr(GRegex) others =
        g_regex_new("/\\*(?s:.*?)\\*/|//[^\\r\\n]*+|\"(?:\\\\.|[^\"\\n])*+\"|'(?:\\\\.|[^'\\n])*+'",
                    OPTIONS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(others, text->str, 0, &match);
    for (int at, end; g_match_info_fetch_pos(match, 0, &at, &end) && g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        bool is_quoted = code[at] != '/';
        for (at += is_quoted, end -= is_quoted; at < end; at++)
            code[at] = code[at] == '\n' ? '\n' : ' ';
    }
    return code;
}

/* The first group of a match is the name, and the second the value. */
static GMatchInfo *find_definitions(const char *code, const char *name)
{
    g_autoptr(GRegex) definition = g_regex_new(
        text_format("(?|" DIRECTIVE "define[ \\t]+(%1$s)\\b(?!\\()(" REST_OF_LINE ")"
                    "|^[ \\t]*(?:static[ \\t]+)?const[ \\t\\w]+\\b(%1$s)\\s*=([^;{]+)(?=;)"
                    "|[{,]\\s*(%1$s)\\s*=([^;,{}=]+)(?=(?:,[^;{}]*)?\\}))",
                    name),
        OPTIONS, 0, NULL);
    GMatchInfo *match = NULL;
    g_regex_match(definition, code, 0, &match);
    return match;
}

void constants_list(const char *code, GPtrArray *names)
{
    g_autoptr(GMatchInfo) match = find_definitions(code, "\\w+");
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        const char *name = text_take(g_match_info_fetch(match, 1));
        list_add(names, list_has(names, name) ? NULL : name);
    }
}

static unsigned count_matches(GMatchInfo *first)
{
    g_autoptr(GMatchInfo) match = first;
    unsigned count = 0;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL))
        count++;
    return count;
}

static unsigned count_pattern(const char *code, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, OPTIONS, 0, NULL);
    GMatchInfo *match = NULL;
    g_regex_match(regex, code, 0, &match);
    return count_matches(match);
}

void constants_count(const char *code, const char *name, struct mentions *mentions)
{
    unsigned definitions = count_matches(find_definitions(code, name));
    mentions->definitions += definitions;
    mentions->uses += count_pattern(code, text_format("\\b%s\\b", name)) - definitions;
    mentions->tests += count_pattern(code, text_format(DIRECTIVE "(?:el)?if.*\\b%s\\b", name));
}

void constants_set(GString *text, const char *name, const char *value)
{
    g_autofree char *code = constants_code_of(text);
    g_autoptr(GMatchInfo) match = find_definitions(code, name);
    gssize shift = 0;
    for (int start, end; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 2, &start, &end);
        while (end > start && g_ascii_isspace(code[end - 1])) /* a comment may go on below */
            end--;
        g_autoptr(GString) fresh = g_string_new(NULL);
        g_string_printf(fresh, " %s", value);
        for (int at = start; at < end; at++)
            g_string_append(fresh, code[at] == '\n' ? " \\\n" : "");
        g_string_erase(text, start + shift, end - start);
        g_string_insert(text, start + shift, fresh->str);
        shift += (gssize)fresh->len - (end - start);
    }
}
