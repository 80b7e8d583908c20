/* course.h - a course file: "key = value" lines that state what a lab folder would otherwise have
 * to show. Most keys are the fields of a scoring. */
#pragma once
#include "plugin/edition.h"
#include "plugin/flags.h"

/* What it leaves unsaid is NULL. Strings are interned, and lists have one name a line. */
struct course {
    const char *path;
    const struct edition *edition;
    struct flags flags;
    const char *traces, *hidden_traces, *trace_folder;

    struct scoring scoring; /* holds the values of ... */
    uint64_t given;         /* ... these fields, a bit for each */
};

/* An -I is taken from `home`. An error reads "PATH:LINE: reason". */
bool course_read(const char *path, const char *home, struct course *course, GError **error);

/* Overrides what it gives. */
void course_apply(const struct course *course, struct scoring *scoring);
