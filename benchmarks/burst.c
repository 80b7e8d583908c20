/* burst.c - a burst of 100 MiB, of which a little stays, and then light work. Usage: burst SECONDS
 */
#include "../harness/util/random.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCKS = 4900, KEPT = 245, STEPS_A_SECOND = 100, BLOCKS_A_STEP = 50 };

static char *blocks[BLOCKS];
static uint64_t state;

static void fill(size_t first, size_t count, size_t largest)
{
    for (size_t i = first; i < first + count; i++) {
        size_t size = random_between(&state, 16, largest);
        if (!(blocks[i] = malloc(size)))
            abort();
        memset(blocks[i], 1, size);
    }
}

static void empty(size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        free(blocks[i]);
}

int main(int argc, char **argv)
{
    long seconds = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    fill(0, BLOCKS, 40000);
    empty(KEPT, BLOCKS - KEPT);
    for (long step = 0; step < seconds * STEPS_A_SECOND; step++) {
        fill(KEPT, BLOCKS_A_STEP, 2000);
        empty(KEPT, BLOCKS_A_STEP);
        usleep(1000000 / STEPS_A_SECOND);
    }
    usleep(100000);
    return 0;
}
