/* verdict.h - what `check` tells the user. Each function appends its text. */
#pragma once
#include "check/hunt.h"

void verdict_of_no_fault(const struct plugin *plugin, const struct hunt *hunt, GString *out);

/* After a hunt with no fault: what is wrong all the same. False if nothing is. */
bool verdict_of_harm(const struct inputs *inputs, const struct hunt *hunt, GString *out);

/* One line, to show while the fault is being shrunk. */
void verdict_headline(const struct hunt *hunt, GString *out);

/* Shrinks the fault where that helps, saves the small trace as `file`, and describes the fault. */
bool verdict_of_fault(const struct hunt *hunt, enum hunt_range range, const char *file,
                      GString *out, GError **error);
