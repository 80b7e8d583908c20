#include "supervise/backtrace.h"
#include "supervise/places.h"
#include "util/list.h"
#include "util/text.h"

void backtrace_resolve(const struct plugin *plugin, const struct fault_note *note,
                       struct fault *fault)
{
    g_autoptr(GArray) places =
        places_find(plugin, note->frames, MIN(note->frame_count, MAX_FRAMES), true);
    fault->backtrace = places->len ? texts_new() : NULL;
    for (guint i = 0; i < places->len && fault->backtrace->len < MAX_FRAMES; i++) {
        const struct place *place = &g_array_index(places, struct place, i);
        if (!place->line) {
            if (*place->function != '?')
                texts_add(fault->backtrace, place->function);
            continue;
        }
        texts_add(fault->backtrace, text_format("%s at %s", place->function, place_text(place)));
        /* A fortified memcpy is inlined from a system header; the user's line comes next. */
        if (!fault->source && !g_str_has_prefix(place->path, "/usr/include/"))
            fault->source = g_strdup(place_text(place));
    }
}
