/* mm.h - what an allocator provides: the interface of the CS:APP malloc lab.
 *
 * An allocator takes its memory from memlib.h and may add the functions of mm_extras.h. */
#pragma once
#include <stdio.h>

/* Starts over on an empty heap. Called before every pass, so it must reset all static state. */
#ifdef MM_BOOL_INTERFACE /* the cmu2020 and psu editions */
#include <stdbool.h>
bool mm_init(void); /* false on failure */
bool mm_checkheap(int line);
void *mm_calloc(size_t count, size_t size);
#else
int mm_init(void); /* negative on failure */
#endif

/* As malloc, free and realloc. Payloads lie in the heap, aligned as the scoring requires. */
void *mm_malloc(size_t size);
void mm_free(void *payload);
void *mm_realloc(void *payload, size_t size);

/* Optional. The names are the lab's; only `bench mdriver` prints them. */
typedef struct {
    char *teamname;
    char *name1, *id1;
    char *name2, *id2;
} team_t;
