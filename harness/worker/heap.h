/* heap.h - the simulated heap behind memlib.h. */
#pragma once
#include "worker/protocol.h"

/* Maps a zeroed heap as the job describes it. Its state is kept in mailbox->heap for `bench`. */
void heap_create(void);

/* Empties the heap. Its bytes stay as they are, as in mdriver. */
void heap_reset(void);

uintptr_t heap_base(void);
uint64_t heap_bytes(void);
uint64_t heap_limit(void);
