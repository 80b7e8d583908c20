/* test_heap.h - a strict memlib: the base is only 8-aligned, new bytes hold junk, and ASan reports
 * any access below the base or beyond the break. */
#pragma once
#include "memlib.h"

enum { TEST_HEAP_DEFAULT_BYTES = 8 << 20 };

/* Replaces the heap with an empty one at another address, which can grow to `limit_bytes`. One
 * above the default size gets neither junk nor guards, so that its pages stay untouched. */
void test_heap_reset(size_t limit_bytes);

/* Makes mem_sbrk fail from now on. */
void test_heap_freeze(void);
