/* random.h - SplitMix64: the same numbers from the same seed on every machine and release. */
#pragma once
#include <stdint.h>

#define RANDOM_STEP UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t random_mix(uint64_t x)
{
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* A number from `low` to `high`, both included. */
static inline uint64_t random_between(uint64_t *state, uint64_t low, uint64_t high)
{
    uint64_t number = random_mix(*state += RANDOM_STEP), span = high - low + 1;
    return span ? low + number % span : number;
}
