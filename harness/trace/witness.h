/* witness.h - what the recorder saw of the program itself: a trace's p lines. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* What is unknown is NULL or -1. Members are named as in a p line, and as their JSON keys. */
struct witness {
    char *command;                                     /* as a shell takes it */
    int64_t peak_rss_bytes, mean_rss_bytes, end_bytes; /* resident and anonymous */
    int64_t cpu_ms;
};
#define WITNESS_NONE ((struct witness){NULL, -1, -1, -1, -1})

/* The figure that a p line calls by the `length` bytes at `name`, or NULL. */
int64_t *witness_figure(struct witness *witness, const char *name, size_t length);

/* Appends a p line for all that is known. */
void witness_append(GString *text, const struct witness *witness);

/* It owns its command. */
struct witness witness_copy(const struct witness *witness);
