/* planted MIB STEPS PROCESSES: each process fills so much memory and takes so many million steps
 * over it. The variables MORE_MEMORY and MORE_WORK add so many percent. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t amount(const char *text, size_t unit, const char *variable)
{
    const char *more = getenv(variable);
    return (size_t)(strtod(text, NULL) * (double)unit *
                    (1 + (more ? strtod(more, NULL) : 0) / 100));
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    for (long left = strtol(argv[3], NULL, 10); left > 1 && fork(); left--)
        continue;
    size_t bytes = amount(argv[1], 1 << 20, "MORE_MEMORY");
    volatile unsigned char *memory = malloc(bytes);
    if (!memory)
        return 1;
    memset((void *)memory, 1, bytes);
    for (size_t step = amount(argv[2], 1000000, "MORE_WORK"); step; step--)
        memory[step * 67 % 4096] += (unsigned char)step;
    while (wait(NULL) > 0)
        continue;
    return 0;
}
