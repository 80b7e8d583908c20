/* launch.h - makes a worker's mailbox, socket and process. */
#pragma once
#include "measure/worker.h"

/* For `worker->job`. `argv` is whatever wraps the worker, and may be empty. The worker writes to
 * `output_fd`, or keeps our terminal if that is -1. */
void launch(struct worker *worker, const struct plugin *plugin, const struct trace *trace,
            GPtrArray *argv, int output_fd);
