/* input.h - gives every run the same standard input.
 *
 * A stream is passed on to the first run as that reads it, and saved for the others. So `bench`
 * never waits for the end of a pipe that the command has no use for. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

struct input {
    int stream; /* until the first run has it; or -1 */
    int file;   /* the user's, or the saved stream; or -1 */
    pid_t pump;
};

/* `path` is --input, or NULL for our own standard input. A terminal gives none. */
bool input_begin(struct input *input, const char *path, GError **error);

/* A descriptor for one run, which the caller closes; or -1 for no input. */
int input_open(struct input *input);

/* Call after the first run. */
bool input_finish_saving(struct input *input, GError **error);

bool input_is_empty(const struct input *input);

void input_clear(struct input *input);
typedef struct input Input;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Input, input_clear)
