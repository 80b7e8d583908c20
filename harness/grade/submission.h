/* submission.h - one student's work, and its sources as copied beside the teacher's headers. What
 * is built is that copy, so a submission's own config.h never counts. */
#pragma once
#include "model/results.h"
#include "plugin/lab.h"

struct source_file {
    const char *name, *path;
    GString *bytes;
    bool is_private; /* a header of the lab that the compiler may see, and the student does not get
                      */
};

enum { SUBMISSION_MAX_BYTES = 8 << 20, SUBMISSION_MAX_FILES = 256 };

/* A file or folder of the class that is this student's. Strings are interned. */
struct upload {
    const char *path;
    const char *shown;   /* its name in the class */
    const char *name;    /* that, without what a platform added */
    const char *attempt; /* as in platform.h */
    guint64 order;
    const char *trouble; /* why it did not come whole out of the class's archive; or NULL */
};

struct submission {
    const char *name;
    const char *folder;         /* its own in the output, which the student may be given */
    const char *private_folder; /* for results that have hidden traces */
    GPtrArray *uploads;

    GPtrArray *own;        /* of struct source_file with no bytes, the allocator first */
    struct handin *handin; /* what the results will say of those */
    char *problem;         /* why there is nothing to build, or NULL */

    GPtrArray *files; /* of struct source_file; set by submission_read */
    const char *key;  /* of everything that its grade depends on */

    struct results *results;
};

struct submission *submission_new(const char *name);
void submission_free(struct submission *submission);

void submission_place(struct submission *submission, const char *output, const char *folder_name);

/* The first reason stays. */
void submission_refuse(struct submission *submission, const char *problem);

/* Reads its own files, and the headers and helpers of `lab` that it may use.
 * `terms` stands for all else that a grade depends on. */
void submission_read(struct submission *submission, const struct lab *lab, const char *terms);

/* Writes the files to the cache, to be built there. Returns the path of that mm.c. */
const char *submission_stage(const struct submission *submission, GError **error);

/* A compiler's message as the student may see it. */
const char *submission_hide_private(const struct submission *submission, const char *message);
