#include "plugin/driver.h"
#include "util/files.h"

static const char *replace(const char *pattern, const char *text, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return text_take(g_regex_replace(regex, text, -1, 0, replacement, 0, NULL));
}

/* Strings that stand side by side become one, as they do for the compiler. */
const char *driver_read(const char *path)
{
    g_autoptr(GString) text = path ? file_read(path) : NULL;
    if (!text)
        return NULL;
    const char *code = replace("(\"(?:[^\"\\\\\\n]++|\\\\.)*+\"|'\\\\?.')|/\\*.*?\\*/|//[^\\n]*",
                               text->str, "\\1");
    return code ? replace("(?<!\\\\)\"\\s*\\n\\s*\"", code, "") : "";
}

static bool has(const char *driver, const char *pattern)
{
    return g_regex_match_simple(pattern, driver, G_REGEX_RAW, 0);
}

bool driver_uses(const char *driver, const char *name)
{
    return !driver || has(driver, text_format("\\b%s\\b", name));
}

static bool has_score_line(const char *driver)
{
    return has(driver, "(?i)perf index = %[^\"]*\\(util\\) [+&] %[^\"(]*\\(thru\\) = %") ||
           has(driver, "performance index from average util %[^\"]* and throughput score");
}

void driver_adjust(const char *driver, struct scoring *scoring)
{
    if (!driver)
        return;
    if (has(driver, "(?i)\\b\\w*(_harm|harm_)\\w*|harmonic"))
        scoring->mean = MEAN_HARMONIC;
    else if (has(driver, "(?i)\\b\\w*(_geom|geom_)\\w*|geometric"))
        scoring->mean = MEAN_GEOMETRIC;
    else
        scoring->mean = MEAN_TOTAL;
    scoring->rounding =
        has(driver, "\\bceil\\s*\\(\\s*(perfindex|points_final)\\b") ? ROUND_UP : ROUND_NONE;
    if (scoring->static_penalty > 0 && !has(driver, "(?i)global\\w*(usage|space)|spaceDeduct"))
        scoring->static_limit = -1;
}

const char *driver_doubt(const char *driver, const struct scoring *scoring)
{
    /* A power, a count of valid traces, or a square, on the way to the index. */
    static const char other_terms[] =
        "\\b(perfindex|p[12]|avg_mm_\\w+)\\s*[-+*/]?=(?!=)[^;]*"
        "(\\b(pow|sqrt|log|exp)\\s*\\(|\\bnumcorrect\\b|\\b([a-z_]\\w*)\\s*\\*\\s*\\4\\b)";
    if (!driver)
        return NULL;
    if (!has_score_line(driver))
        return "prints a score line that is not one of a known edition";
    if (!driver_uses(driver, "UTIL_WEIGHT") ||
        !driver_uses(driver, "(AVG_LIBC_THRUPUT|MAX_SPEED|MAX_SPEED_RATIO|MAX_THROUGHPUT)"))
        return "does not use the usual constants";
    if (has(driver, other_terms) ||
        (!scoring->trace_weights && has(driver, "\\butil\\s*\\+=[^;]*weight")))
        return "has other terms in its formula";
    return NULL;
}
