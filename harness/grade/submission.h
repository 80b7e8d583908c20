/* submission.h - finds a class's submissions, and copies each one's sources beside the teacher's
 * headers. What is built is that copy, so a submission's own config.h never counts. */
#pragma once
#include "model/results.h"
#include "plugin/lab.h"

struct source_file {
    const char *name, *path;
    GString *bytes;
    bool is_private; /* a header of the lab that the compiler may see, and the student does not get
                      */
};

struct submission {
    const char *name;
    const char *path;   /* the entry in the class's folder */
    const char *folder; /* its own, in the output */

    GPtrArray *files; /* of struct source_file; set by submission_read */
    char *problem;    /* why there is nothing to build, or NULL */
    const char *key;  /* of everything that its grade depends on */

    struct results *results;
};

/* Each subfolder and .c file of `folder` by name, but for the NULL-terminated `ignored` folders.
 * The list owns them. */
GPtrArray *submissions_find(const char *folder, const char *output, const char *const *ignored,
                            GError **error);

/* Reads its sources, following no link, and the headers and helpers of `lab` that it may use.
 * `terms` stands for all else that a grade depends on. */
void submission_read(struct submission *submission, const struct lab *lab, const char *terms);

/* Writes the files to the cache, to be built there. Returns the path of that mm.c. */
const char *submission_stage(const struct submission *submission, GError **error);

/* A compiler's message as the student may see it. */
const char *submission_hide_private(const struct submission *submission, const char *message);
