/* error.h - errors that a user can cause. The callee says what is wrong and what to do about it,
 * callers add where, and only `main` prints it. */
#pragma once
#include <glib.h>
#include <stdbool.h>

enum status { STATUS_OK, STATUS_FAULT, STATUS_USAGE };

void error_set(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Sets the error and is false, so that a failure reads `return fail(error, ...)`. */
#define fail(...) (error_set(__VA_ARGS__), false)

/* For a machine that has run out of memory, descriptors or processes: prints and exits with 2. */
_Noreturn void fatal(const char *what, const char *reason);

/* Unless a system call has succeeded, that with errno's reason. */
void require(bool succeeded, const char *otherwise);

/* Prints "bench: ..." on stderr. */
void note(const char *format, ...) G_GNUC_PRINTF(1, 2);
