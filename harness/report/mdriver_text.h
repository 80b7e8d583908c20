/* mdriver_text.h - results as the 2002 edition of mdriver prints them, for scripts that parse that.
 */
#pragma once
#include "model/results.h"

/* `libc` may be NULL. `verbosity` is 1 for -v and 2 for -V; `for_autograder` is -g. */
void mdriver_text(const struct results *results, const struct entry *mm, const struct entry *libc,
                  int verbosity, bool for_autograder, GString *out);

/* Appends the lines for a team of five fields. Returns false after one that rejects it. */
bool mdriver_team_text(const char *const team[5], GString *out);
