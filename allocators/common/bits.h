/* bits.h - the positions of the highest and the lowest bit of a number that is not 0. */
#pragma once
#include <stdint.h>

static inline uint32_t floor_log2(uint32_t n) { return 31 ^ (uint32_t)__builtin_clz(n); }
static inline uint32_t lowest_bit(uint32_t n) { return (uint32_t)__builtin_ctz(n); }
