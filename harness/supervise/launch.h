/* launch.h - makes a worker's mailbox, socket and process. Private to this layer. */
#pragma once
#include "supervise/child.h"

/* For the child's subject and job. `argv` is whatever wraps the worker, and may be empty. The
 * worker writes to `output_fd`, or keeps our terminal if that is -1. */
void launch(struct child *child, GPtrArray *argv, int output_fd);

/* Gives up the mailbox and the socket. */
void launch_release(struct child *child);
