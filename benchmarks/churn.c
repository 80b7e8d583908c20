/* churn.c - a program that does little but allocate. Usage: churn THREADS
 * The threads share 2,000,000 steps. Each step frees or resizes one of 10,000 blocks of its thread.
 */
#include "../harness/util/random.h"
#include <pthread.h>
#include <stdlib.h>

enum { STEPS = 2000000, BLOCKS = 10000, MAX_THREADS = 64 };

static long thread_count;

static void *churn(void *seed)
{
    uint64_t state = (uintptr_t)seed;
    char *blocks[BLOCKS] = {0};
    for (long step = 0; step < STEPS / thread_count; step++) {
        char **block = &blocks[random_between(&state, 0, BLOCKS - 1)];
        size_t size = random_between(&state, 1, 256);
        if (step % 16) {
            free(*block);
            *block = malloc(size);
        } else {
            *block = realloc(*block, size);
        }
        if (!*block)
            abort();
        **block = 1;
    }
    for (int i = 0; i < BLOCKS; i++)
        free(blocks[i]);
    return NULL;
}

int main(int argc, char **argv)
{
    thread_count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    if (thread_count < 1 || thread_count > MAX_THREADS)
        return 2;
    pthread_t threads[MAX_THREADS] = {0};
    for (long i = 1; i < thread_count; i++)
        if (pthread_create(&threads[i], NULL, churn, (void *)i) != 0)
            return 1;
    churn(NULL);
    for (long i = 1; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
