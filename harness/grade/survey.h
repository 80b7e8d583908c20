/* survey.h - lists the files of one student's uploads, and of the archives among them that may hold
 * the allocator. */
#pragma once
#include "grade/file_name.h"
#include "grade/scratch.h"
#include "grade/submission.h"

/* How much a file looks like the allocator. */
enum likeness { LIKE_NOTHING, LIKE_SOURCE, LIKE_ALLOCATOR, LIKE_MM_C };

/* Strings are lent. */
struct found {
    const char *path, *shown;
    struct file_name name;
    enum likeness likeness;
    bool is_link, is_opened;

    const char *folder;   /* the same for files that lie side by side */
    const char *archive;  /* the one that it came out of; or empty */
    unsigned nesting;     /* how many it came out of */
    unsigned depth;       /* of folders, within the last one */
    guint64 order;        /* of its upload */
    bool is_in_work_tree; /* beside a Makefile or a driver, where numbers are not versions */
};

/* Of struct found. It sets the submission's problem if an archive cannot be unpacked. */
GPtrArray *survey_uploads(struct submission *submission, struct scratch *scratch);

/* Whether `one` is a later copy of `other`, in the same place. */
bool found_is_later_copy(const struct found *one, const struct found *other);
