#include "damage.h"

#include "test.h"
#include "test_heap.h"

uint32_t offset_of(const void *payload)
{
    return (uint32_t)((const char *)payload - (char *)mem_heap_lo());
}

void damage(uint32_t *word, uint32_t value, const char *rule)
{
    uint32_t saved = *word;
    *word = value;
    CHECK_BROKEN(rule);
    *word = saved;
    CHECK_SOUND();
}

size_t damage_each_word(uint32_t *words, size_t bytes)
{
    static const uint32_t flips[] = {1, 2, 4, 8, 0x40, 0x80000000, 0xffffffff};
    size_t reported = 0;
    for (size_t at = 0; at < bytes / sizeof *words; at++) {
        for (size_t i = 0; i < COUNT(flips); i++) {
            words[at] ^= flips[i];
            reported += mm_verify() != NULL;
            words[at] ^= flips[i];
        }
    }
    CHECK_SOUND();
    return reported;
}
