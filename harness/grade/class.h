/* class.h - grades submissions, keeping each finished one on disk so that a later run skips it. */
#pragma once
#include "grade/scratch.h"
#include "grade/store.h"
#include "measure/inputs.h"

struct class
{
    struct inputs inputs; /* the teacher's terms and traces, and the batch in hand */
    struct timing timing;
    struct lab lab;
    int bits;
    enum trust trust;
    struct scratch scratch;
    struct forms forms;
    unsigned graded, unchanged, unsettled;
};

/* Sets the inputs from the teacher's lab folder, which may be NULL, and the options. */
bool class_set_terms(struct class *class, const char *lab_folder, const struct choices *choices,
                     GError **error);

/* Leaves every submission with its results, and its files in its folder. */
bool class_grade(struct class *class, const GPtrArray *submissions, const char *output,
                 GError **error);
