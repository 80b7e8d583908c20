/* heap.h - the simulated heap behind memlib.h. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

/* The heap begins in a huge page, at the same offset in every worker. */
enum { HEAP_PAGE_BYTES = 2 << 20 };

/* Maps a zeroed heap as the job describes it. Its state is kept in mailbox->heap for `bench`. */
void heap_create(void);

/* Takes the page faults of the job's `prefault_bytes` now. */
void heap_prefault(void);

/* Empties the heap. Its bytes stay as they are, as in mdriver. */
void heap_reset(void);

/* Empties it, and zeroes what has been used. */
void heap_wipe(void);

/* While this is set, mem_release zeroes its range. */
void heap_set_checked(bool checked);

uintptr_t heap_base(void);
uint64_t heap_bytes(void);
uint64_t heap_limit(void);

/* The highest that the break has been since heap_reset. It is what an allocator is scored on. */
uint64_t heap_highest_bytes(void);

/* Zeroes a range without making it resident. False if it does not lie in the heap. */
bool heap_zero_pages(char *start, size_t length);

/* Takes one more address into a digest that does not depend on where the heap is mapped. */
static inline uint32_t heap_digest(uint32_t digest, const void *payload)
{
    return 3 * digest + (uint32_t)(uintptr_t)payload;
}

static inline uint32_t heap_digest_end(uint32_t digest) { return digest % HEAP_PAGE_BYTES; }
