/* bits.h - arithmetic on 32-bit sizes. */
#pragma once
#include <stdint.h>

static inline uint32_t min_u32(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t max_u32(uint32_t a, uint32_t b) { return a > b ? a : b; }

/* The positions of the highest and the lowest bit of a number that is not 0. */
static inline uint32_t floor_log2(uint32_t n) { return 31 ^ (uint32_t)__builtin_clz(n); }
static inline uint32_t lowest_bit(uint32_t n) { return (uint32_t)__builtin_ctz(n); }
