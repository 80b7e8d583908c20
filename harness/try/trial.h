/* trial.h - runs a real program under each allocator, again and again, into results. */
#pragma once
#include "measure/inputs.h"

struct trial_options {
    double time, timeout; /* NAN for the defaults */
    bool drops_rows;      /* if there are many */
    const char *folder;   /* for the adapter's libraries; or NULL */
};

/* `results` come with their program's command and options set, and nothing else. After a signal to
 * stop, they have what was measured by then, and `interruption` is its number. */
bool trial_run(struct results *results, const struct inputs *inputs,
               const struct trial_options *options, int *interruption, GError **error);
