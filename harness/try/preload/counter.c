/* counter.c - preloaded for one run, to learn how much of a program's memory comes from malloc. */
#include "try/preload/counter.h"
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { LEAST_REPORT_BYTES = 16 << 10 };

/* Reports grow rarer, so that the tracer's sum is short by an eighth at most. */
static void *count(void *block, size_t size)
{
    static __thread __attribute__((tls_model("initial-exec"))) size_t reported, pending;
    pending += block ? size : 0;
    if (pending >= LEAST_REPORT_BYTES && pending >= reported / 8) {
        int number = errno;
        madvise(NULL, pending, COUNTER_ADVICE);
        errno = number;
        reported += pending;
        pending = 0;
    }
    return block;
}

#define NEXT(name)                                                                                 \
    static __typeof__(name) *next;                                                                 \
    next = next ? next : (__typeof__(next))dlsym(RTLD_NEXT, #name)

void *malloc(size_t size)
{
    NEXT(malloc);
    return count(next(size), size);
}

/* Before glibc 2.34, dlsym calls this, and does without. */
void *calloc(size_t nmemb, size_t size)
{
    static __thread __attribute__((tls_model("initial-exec"))) volatile int depth;
    if (depth)
        return NULL;
    depth++;
    NEXT(calloc);
    depth--;
    return count(next(nmemb, size), nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    NEXT(realloc);
    return count(next(ptr, size), size);
}

void *memalign(size_t alignment, size_t size)
{
    NEXT(memalign);
    return count(next(alignment, size), size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    NEXT(aligned_alloc);
    return count(next(alignment, size), size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    NEXT(posix_memalign);
    int result = next(memptr, alignment, size);
    count(result ? NULL : *memptr, size);
    return result;
}
