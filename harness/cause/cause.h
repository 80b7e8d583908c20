/* cause.h - from a fault to its cause, by watching every load and store of another build of the
 * same source. Nothing here changes a verdict or a score. */
#pragma once
#include "cause/layout.h"
#include "cause/source.h"

/* What was seen on the way. */
struct inquiry {
    struct plugin *observed;
    struct observation *seen; /* NULL unless that build fails in the same way */
    struct source *source;
    struct heap_layout layout;
    uint32_t first_bad_op; /* or ACCESS_IN_INIT */
};

void inquiry_clear(struct inquiry *inquiry);
typedef struct inquiry Inquiry;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inquiry, inquiry_clear)

/* Gives the fault its cause and suspects, as far as they can be found. It needs a source file. */
struct inquiry cause_find(struct subject subject, struct fault *fault);

/* The same, keeping nothing. */
void cause_add(struct subject subject, struct fault *fault);

/* The same, for the first fault of an allocator's rows, unless its trace is hidden. */
void cause_find_first(const struct plugin *plugin, const GPtrArray *traces,
                      const struct terms *terms, struct entry *entry);

/* What is wrong on one of the traces but has not failed: a store outside the heap, or an index
 * outside its array. NULL if there is none; else free it with g_free. */
char *cause_find_harm(const struct plugin *plugin, const GPtrArray *traces,
                      const struct terms *terms);
