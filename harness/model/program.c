#include "model/program.h"
#include "util/list.h"
#include "util/text.h"

const enum quantity cold_quantities[] = {PEAK_MEMORY, MEAN_MEMORY, END_MEMORY};

const struct quantity_kind quantities[ALL_QUANTITIES] = {
    [PEAK_MEMORY] = {"peak_rss_bytes", "peak memory", true, 0.01, 128 << 10},
    [MEAN_MEMORY] = {"mean_rss_bytes", "mean memory", true, 0.02, 128 << 10},
    [CPU_TIME] = {"cpu_secs", "CPU time", false, 0.02, 1e-4},
    [WALL_TIME] = {"wall_secs", "wall time", false, 0.02, 1e-4},
    [END_MEMORY] = {"end_bytes", "memory at the end", true, 0.02, 128 << 10},
};

#define F(...) FIELD(struct program, __VA_ARGS__)
const struct schema program_schema = SCHEMA(
    struct program, F(command, LINES, REQUIRED, .is_exact = true), F(load, TEXT, .is_exact = true),
    F(ready, TEXT, .is_exact = true), F(prepare, TEXT, .is_exact = true), F(folder, PATH),
    F(input, PATH), F(piped, BOOL), F(runs, INT), F(total_runs, INT), F(interrupted, BOOL),
    F(cores, INT, REQUIRED), F(huge_pages, NAME), F(threaded, BOOL), F(processes, INT),
    F(sample_interval_secs, REAL), F(findings, LINES), F(smallest, NAME), F(fastest, NAME));
#undef F

#define F(...) FIELD(struct witness, __VA_ARGS__)
const struct schema witness_schema =
    SCHEMA(struct witness, F(command, LINE), F(peak_rss_bytes, INT), F(mean_rss_bytes, INT),
           F(end_bytes, INT), F(cpu_ms, INT));
#undef F

#define PART(name, quantity, member, kind, ...)                                                    \
    {                                                                                              \
        .key = (name), .offset = offsetof(struct usage, gauges[quantity].member),                  \
        .type = FIELD_##kind, __VA_ARGS__                                                          \
    }
#define GAUGE(name, quantity, whole)                                                               \
    PART(#name, quantity, value, REAL, .is_whole = (whole)),                                       \
        PART(#name "_ci", quantity, ci, REALS, .is_whole = (whole)),                               \
        PART(#name "_samples", quantity, samples, REALS, .is_whole = (whole)),                     \
        PART(#name "_vs_glibc", quantity, vs_glibc, STRUCT, .schema = &difference_schema)
#define F(...) FIELD(struct usage, __VA_ARGS__)
const struct schema usage_schema =
    SCHEMA(struct usage, GAUGE(peak_rss_bytes, PEAK_MEMORY, true),
           GAUGE(mean_rss_bytes, MEAN_MEMORY, true), GAUGE(cpu_secs, CPU_TIME, false),
           GAUGE(wall_secs, WALL_TIME, false), F(dropped, BOOL), F(use, TEXT), F(adapter, LINE),
           F(failure, TEXT), F(output, TEXT), F(timeline_secs, REALS),
           F(timeline_rss_bytes, REALS, .is_whole = true));
const struct schema cold_usage_schema =
    SCHEMA(struct usage, GAUGE(peak_rss_bytes, PEAK_MEMORY, true),
           GAUGE(mean_rss_bytes, MEAN_MEMORY, true), GAUGE(end_bytes, END_MEMORY, true),
           F(use, TEXT), F(timeline_secs, REALS), F(timeline_rss_bytes, REALS, .is_whole = true));
#undef F

void gauge_add(struct gauge *gauge, double sample)
{
    if (!gauge->samples)
        gauge->samples = g_array_new(FALSE, FALSE, sizeof sample);
    g_array_append_val(gauge->samples, sample);
}

void usage_set_timeline(struct usage *usage, GArray *secs, GArray *bytes)
{
    g_clear_pointer(&usage->timeline_secs, g_array_unref);
    g_clear_pointer(&usage->timeline_rss_bytes, g_array_unref);
    usage->timeline_secs = secs;
    usage->timeline_rss_bytes = bytes;
}

const char *program_command(const struct program *program)
{
    GString *text = g_string_new(NULL);
    list_each (const char, word, program->command)
        g_string_append_printf(text, "%s%s", text->len ? " " : "", text_shell_word(word));
    return text_take(g_string_free(text, FALSE));
}
