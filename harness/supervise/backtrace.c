#include "supervise/backtrace.h"
#include "util/files.h"
#include "util/list.h"
#include "util/sandbox.h"
#include "util/tool.h"
#include <inttypes.h>
#include <string.h>

void backtrace_resolve(const struct plugin *plugin, const struct fault_note *note,
                       struct fault *fault)
{
    if (!note->frame_count || !path_is_file(plugin->library))
        return;
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    sandbox_wrap(argv, (struct sandbox){SANDBOX_COMPILER, plugin->trust,
                                        .readable = (const char *[]){plugin->library, NULL}});
    list_add(argv, "addr2line", "--functions", "--inlines", "-e", plugin->library);
    for (uint32_t i = 0; i < MIN(note->frame_count, MAX_FRAMES); i++)
        list_add(argv, text_format("%#" PRIx64, note->frames[i]));
    g_auto(ToolRun) run = {0};
    if (!tool_run(argv, NULL, &run, NULL) || !run.succeeded)
        return;

    /* Two lines a frame: the function, then "path:line", with ?? for what is unknown. */
    fault->backtrace = texts_new();
    g_auto(GStrv) lines = g_strsplit(run.out->str, "\n", -1);
    for (char **at = lines; at[0] && at[1] && fault->backtrace->len < MAX_FRAMES; at += 2) {
        const char *function = text_name(at[0]), *colon = strrchr(at[1], ':');
        long line = colon ? strtol(colon + 1, NULL, 10) : 0;
        if (line <= 0) {
            if (*function != '?')
                texts_add(fault->backtrace, function);
            continue;
        }
        const char *path = text_format("%.*s", (int)(colon - at[1]), at[1]);
        const char *place = text_format("%s:%ld", text_name(path_base(path)), line);
        texts_add(fault->backtrace, text_format("%s at %s", function, place));
        /* A fortified memcpy is inlined from a system header; the user's line comes next. */
        if (!fault->source && !g_str_has_prefix(path, "/usr/include/"))
            fault->source = g_strdup(place);
    }
}
