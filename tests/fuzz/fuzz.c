/* libFuzzer's entry to the parsers. FUZZ_FORMAT in the environment picks one: trace, mtrace,
 * valgrind or results. What loads is also used, since later code trusts it without looking again.
 */
#include "model/read.h"
#include "report/changes_view.h"
#include "report/form.h"
#include "trace/import.h"
#include "trace/read.h"
#include "trace/write.h"
#include "util/text.h"
#include <sys/mman.h>
#include <unistd.h>

static const char *as_file(int fd, const void *bytes, size_t length)
{
    g_assert(ftruncate(fd, 0) == 0 && pwrite(fd, bytes, length, 0) == (ssize_t)length);
    return text_format("/proc/self/fd/%d", fd);
}

static void use_results(const struct results *results)
{
    g_autoptr(GString) out = g_string_new(NULL);
    form_as_text(results, true, out);
    form_of(results)->csv(out, results);
    g_autoptr(Changes) changes =
        changes_between_runs(results, results, (struct rules){RULES_GATE, 0.05, 2});
    changes_as_markdown(changes, out);
    g_free(results_as_action_benchmark(results));
    g_free(results_to_json(results, "/"));
    g_assert(g_utf8_validate(out->str, (gssize)out->len, NULL));
}

/* Written out and read again, a trace must be the same one. */
static void use_trace(int fd, const struct trace *trace)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t op = 0; op < trace->op_count; op++)
        trace_append_request(text, trace_request(trace, op));
    g_autoptr(Trace) again = trace_read(as_file(fd, text->str, text->len), NULL);
    g_assert(again && again->hash == trace->hash && again->peak_bytes == trace->peak_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    TEXT_SCOPE;
    static int fd = -1;
    fd = fd < 0 ? memfd_create("input", 0) : fd;
    const char *format = g_getenv("FUZZ_FORMAT"), *path = as_file(fd, bytes, length);
    g_autoptr(GError) error = NULL;
    if (g_strcmp0(format, "results") == 0) {
        g_autoptr(Results) results = results_read(path, &error);
        g_assert(!results != !error);
        if (results)
            use_results(results);
        return 0;
    }
    g_autoptr(GString) losses = g_string_new(NULL);
    g_autoptr(Trace) trace = trace_import(path, format, losses, &error);
    g_assert(!trace != !error);
    if (trace)
        use_trace(fd, trace);
    return 0;
}
