/* damage.h - breaks a sound heap on purpose, asks mm_verify, and repairs the heap. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* The link that points at a payload. */
uint32_t offset_of(const void *payload);

/* Overwrites one word and expects the checker to name `rule`. */
void damage(uint32_t *word, uint32_t value, const char *rule);

/* Flips bits in one word at a time and returns how often the checker objected. That it returns at
 * all shows that the checker neither strays from the heap nor hangs. */
size_t damage_each_word(uint32_t *words, size_t bytes);
