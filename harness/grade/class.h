/* class.h - grades submissions, keeping each finished one on disk so that a later run skips it. */
#pragma once
#include "grade/store.h"
#include "measure/plan.h"

struct class
{
    struct plan plan; /* the teacher's scoring and traces; it has no plugins of its own */
    struct lab lab;
    int bits;
    bool is_confined;
    struct forms forms;
    unsigned graded, unchanged, unsettled;
};

/* Makes the plan from the teacher's lab folder, which may be NULL, and the options. */
bool class_set_terms(struct class *class, const char *lab_folder, const struct choices *choices,
                     GError **error);

/* Leaves every submission with its results, and its files in its folder. */
bool class_grade(struct class *class, const GPtrArray *submissions, const char *output,
                 GError **error);
