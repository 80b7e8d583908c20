/* map.h - numbers to numbers, by linear probing. It sets the pace of reading and recording traces,
 * where GHashTable takes three cache misses for this table's one, and cannot prefetch. */
#pragma once
#include "util/random.h"
#include <stdbool.h>
#include <stddef.h>

struct map {
    struct map_cell {
        uint64_t key; /* 0: an empty cell */
        uint64_t value;
    } * cells;
    size_t mask, count;
};

void map_init(struct map *map);
void map_clear(struct map *map);

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return (key * RANDOM_STEP) >> __builtin_clzll(map->mask);
}

static inline void map_prefetch(const struct map *map, uint64_t key)
{
    __builtin_prefetch(&map->cells[map_home(map, key)], 1);
}

/* The cell that has `key`, or else the empty one where it belongs. It holds until the next change.
 */
static inline struct map_cell *map_find(const struct map *map, uint64_t key)
{
    size_t at = map_home(map, key);
    while (map->cells[at].key && map->cells[at].key != key)
        at = (at + 1) & map->mask;
    return &map->cells[at];
}

/* Each takes a cell from map_find: an empty one to fill, a full one to empty. */
void map_fill(struct map *map, struct map_cell *cell, uint64_t key, uint64_t value);
void map_remove(struct map *map, struct map_cell *cell);
