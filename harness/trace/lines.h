/* lines.h - a text file, plain or zstd, a line at a time and in constant memory. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define LINES_MAX_BYTES (UINT64_C(2) << 30) /* of text, after decompression */
enum { LINES_MAX_LENGTH = 1 << 16 };

/* Gets one line without its ending or a byte order mark, and may change it. Lines count from 1. */
typedef bool line_handler(char *line, uint32_t number, void *context, GError **error);

/* Hands every line to `handle`. An error, the handler's too, reads "PATH:LINE: reason". */
bool lines_read(const char *path, line_handler *handle, void *context, GError **error);
