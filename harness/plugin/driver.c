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

/* What a driver has that the editions' formulas have not. */
static const char *const other_terms[] = {
    /* A power, a count of valid traces, or a square, on the way to the index. */
    ("\\b(perfindex|p[12]|avg_mm_\\w+)\\s*[-+*/]?=(?!=)[^;]*"
     "(\\b(pow|sqrt|log|exp)\\s*\\(|\\bnumcorrect\\b|\\b([a-z_]\\w*)\\s*\\*\\s*\\4\\b)"),
    /* A part that is neither weighted nor mapped from a range. */
    "\\bp[12]\\s*=(?![^;]*(UTIL_WEIGHT|\\b(MIN|min)_))[^;]*\\bavg_",
    /* A sum that is out of another number than 100, or is changed afterwards. */
    "\\bperfindex\\s*=\\s*\\(\\s*p1\\s*\\+\\s*p2\\s*\\)(?!\\s*\\*\\s*100(\\.0*)?\\s*;)",
    "\\b(perfindex|p[12])\\s*[-+*/]=",
};

static bool has_no_top_speed(const char *driver)
{
    return has(driver, "/\\s*AVG_LIBC_THRUPUT") &&
           !has(driver, "(?i)([<>]=?|min\\s*\\([^;]*)\\s*AVG_LIBC_THRUPUT|AVG_LIBC_THRUPUT\\s*[<>]|"
                        "(thr\\w*|p2|ratio\\w*)\\s*>=?\\s*\\(?1\\b");
}

static bool has_other_terms(const char *driver, const struct scoring *scoring)
{
    for (size_t i = 0; i < G_N_ELEMENTS(other_terms); i++)
        if (has(driver, other_terms[i]))
            return true;
    return has_no_top_speed(driver) ||
           (!scoring->trace_weights && has(driver, "\\butil\\s*\\+=[^;]*weight"));
}

const char *driver_doubt(const char *driver, const struct scoring *scoring)
{
    if (!driver)
        return NULL;
    if (!has_score_line(driver))
        return "prints a score line that is not one of a known edition";
    if (!driver_uses(driver, "UTIL_WEIGHT") ||
        !driver_uses(driver, "(AVG_LIBC_THRUPUT|MAX_SPEED|MAX_SPEED_RATIO|MAX_THROUGHPUT)"))
        return "does not use the usual constants";
    return has_other_terms(driver, scoring) ? "has other terms in its formula" : NULL;
}

bool driver_allows_negative_init(const char *driver)
{
    return driver && has(driver, "mm_init\\s*\\(\\s*\\)\\s*==\\s*-1") &&
           !has(driver, "mm_init\\s*\\(\\s*\\)\\s*<");
}
