/* store.h - a submission's own folder in the output: what is kept there, and when it is up to date.
 *
 * A folder is finished when its `key` is that of the submission. The key is removed first and
 * written last, so an interruption leaves a submission to be graded again. */
#pragma once
#include "grade/submission.h"

/* Which of the optional files each submission gets. */
struct forms {
    bool gradescope, autolab;
};

/* Graders that share an output take turns with each submission. Returns a descriptor, or -1. */
int store_open_locks(const char *output, GError **error);

/* Waits for the submission. All of a grader's locks go at once. */
void store_lock(int locks, const struct submission *submission);
void store_unlock_all(int locks);

/* Fails if grading a submission that has been read would replace a file that is not ours. */
bool store_check(const struct submission *submission, GError **error);

/* If the folder is finished, loads its results, and returns those that the student is shown. */
struct results *store_recall(struct submission *submission);

/* Marks the folder unfinished, and copies the sources in. */
bool store_begin(const struct submission *submission, GError **error);

/* Writes its results, the forms and the key. */
bool store_finish(const struct submission *submission, const struct results *shown,
                  struct forms forms, GError **error);

/* Writes the forms that a finished folder lacks. */
bool store_add_forms(const struct submission *submission, const struct results *shown,
                     struct forms forms, GError **error);

/* For one that got no grade this time: removes what is left of an earlier one. */
void store_withdraw(const struct submission *submission);
