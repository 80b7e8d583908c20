/* memlib.h - the simulated heap, an allocator's only source of memory. */
#pragma once
#include <stdint.h>
#include <unistd.h>

/* Grows the heap and returns the first new byte, or (void *)-1 when the increment is negative or
 * the heap is full. The heap never shrinks, and new bytes may hold anything. */
#ifdef MM_BOOL_INTERFACE
void *mem_sbrk(intptr_t increment);
#else
void *mem_sbrk(int increment);
#endif

void *mem_heap_lo(void); /* the first byte */
void *mem_heap_hi(void); /* the last byte */
size_t mem_heapsize(void);
size_t mem_pagesize(void);

/* Hands the pages of a range back to the system: what the range held is lost. Returns whether it is
 * now all zeros. A course's memlib lacks this, so declare it weak and test its address first. */
_Bool mem_release(void *start, size_t length);

/* The harness calls these; an allocator has no need to. */
void mem_init(void);
void mem_deinit(void);
void mem_reset_brk(void);

#ifdef MM_BOOL_INTERFACE /* the cmu2020 and psu editions have these too */
void *mem_memcpy(void *to, const void *from, size_t length);
void *mem_memset(void *to, int value, size_t length);
uint64_t mem_read(const void *from, size_t length);
void mem_write(void *to, uint64_t value, size_t length);
void hprobe(void *start, int offset, size_t length);
void *mm_sbrk(intptr_t increment);
void *mm_heap_lo(void);
void *mm_heap_hi(void);
size_t mm_heapsize(void);
size_t mm_pagesize(void);
void *mm_memcpy(void *to, const void *from, size_t length);
void *mm_memset(void *to, int value, size_t length);
#endif
