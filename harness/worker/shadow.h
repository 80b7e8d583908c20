/* shadow.h - which addresses belong to live payloads. The cost of a call depends on the length of
 * the range alone, never on how many blocks are live. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* Covers `bytes` from `base`. Ranges must start at multiples of `granule`, a power of two: two of
 * them then share a granule only if they share a byte. */
void shadow_create(uint64_t base, uint64_t bytes, unsigned granule);

/* Marks a range, and returns false if some of it was marked already. */
bool shadow_claim(uint64_t address, uint64_t bytes);

/* Unmarks a range that was claimed, at once or in parts. */
void shadow_release(uint64_t address, uint64_t bytes);

/* A hint that a claimed address is about to be released. */
void shadow_prefetch(uint64_t address);
