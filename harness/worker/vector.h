/* vector.h - for loops over a whole block. */
#pragma once

/* Checking a growing block at every realloc reads gigabytes, so the loops use the widest vectors
 * that the processor has. At 32 bit, clang's clones do not link. */
#if defined(__x86_64__) || (defined(__i386__) && !defined(__clang__))
#define VECTORIZED __attribute__((target_clones("avx512f", "avx2", "sse2", "default")))
#else
#define VECTORIZED
#endif
