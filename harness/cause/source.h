/* source.h - the lines of an allocator that an observation's sites belong to. */
#pragma once
#include "supervise/observation.h"
#include "supervise/places.h"

struct source;

/* `plugin` is the observed build. With NULL for `seen` it knows no sites, only the text. */
struct source *source_new(const struct plugin *plugin, const struct observation *seen);
void source_free(struct source *source);
typedef struct source Source;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* NULL if it is unknown. */
const struct place *source_place(const struct source *source, uint32_t site);

/* The place of an access, or of its caller so many `levels` out; or NULL. Functions that only get
 * or set a word do not count. */
const struct place *source_frame(struct source *source, const struct access *access,
                                 unsigned levels);

/* Whether its function has a few statements and no loop, and so leaves the decisions to its caller.
 */
bool source_is_accessor(struct source *source, const struct place *place);

/* The outermost place that is known of it; or NULL. */
const struct place *source_outermost(const struct source *source, const struct access *access);

/* A file's lines, ending with NULL; none if it cannot be read. */
char **source_lines(struct source *source, const struct place *place);

/* The nearest line above `from`, in its function, that matches a pattern. Its line is 0 if none
 * does.
 */
struct place source_search_up(struct source *source, const struct place *from, const char *pattern);

/* The same, from that line on down. */
struct place source_search_down(struct source *source, const struct place *from,
                                const char *pattern);
