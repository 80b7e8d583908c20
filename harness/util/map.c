#include "util/map.h"
#include <glib.h>

/* While the table is small, keeping it nearly empty spares mispredicted branches. */
enum { FIRST_CELLS = 256, SPARSE_CELLS = 1 << 16 };

static void resize(struct map *map, size_t count)
{
    g_autofree struct map_cell *old = map->cells;
    size_t old_count = old ? map->mask + 1 : 0;
    map->cells = g_new0(struct map_cell, count);
    map->mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].key)
            *map_find(map, old[i].key) = old[i];
}

void map_init(struct map *map)
{
    *map = (struct map){0};
    resize(map, FIRST_CELLS);
}

void map_clear(struct map *map) { g_clear_pointer(&map->cells, g_free); }

void map_fill(struct map *map, struct map_cell *cell, uint64_t key, uint64_t value)
{
    *cell = (struct map_cell){key, value};
    if (++map->count > map->mask / (map->mask < SPARSE_CELLS ? 8 : 2))
        resize(map, 2 * (map->mask + 1));
}

/* Closes the gap in the cell's run. */
void map_remove(struct map *map, struct map_cell *cell)
{
    struct map_cell *cells = map->cells;
    size_t gap = (size_t)(cell - cells), mask = map->mask;
    for (size_t at = (gap + 1) & mask; cells[at].key; at = (at + 1) & mask)
        if (((at - map_home(map, cells[at].key)) & mask) >= ((at - gap) & mask)) {
            cells[gap] = cells[at];
            gap = at;
        }
    cells[gap].key = 0;
    map->count--;
}
