/* malloc.c - the malloc family. Each call goes on to the allocator that the program would have
 * used, and is reported if it succeeds. */
#include "record/preload/pages.h"
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/single_threaded.h>
#include <unistd.h>

static struct {
    void *(*malloc)(size_t), *(*valloc)(size_t), *(*pvalloc)(size_t);
    void *(*calloc)(size_t, size_t), *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t), *(*realloc)(void *, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
    size_t (*malloc_usable_size)(void *); /* NULL unless it is the same library's */
} next;

/* Set while the next allocator runs: its calloc, say, may call malloc. */
static THREAD_LOCAL volatile bool is_inside;

static bool are_of_one_library(void *one, void *other)
{
    Dl_info home, other_home;
    return dladdr(one, &home) && dladdr(other, &other_home) &&
           home.dli_fbase == other_home.dli_fbase;
}

/* False inside dlsym, which in some releases allocates and copes with getting nothing. */
static bool find_next(void)
{
    if (is_inside)
        return false;
    is_inside = true;
    FIND(malloc), FIND(calloc), FIND(realloc), FIND(valloc), FIND(pvalloc);
    FIND(memalign), FIND(aligned_alloc), FIND(posix_memalign), FIND(free);
    if (!are_of_one_library((void *)FIND(malloc_usable_size), (void *)next.malloc))
        next.malloc_usable_size = NULL;
    is_inside = false;
    return true;
}

/* Calls the next allocator's `name`. Declares `result`, and `is_nested` for a call to leave out. */
#define CALL_NEXT(failure, name, ...)                                                              \
    if (!next.free && !find_next())                                                                \
        return failure;                                                                            \
    bool is_nested = is_inside;                                                                    \
    is_inside = true;                                                                              \
    __auto_type result = next.name(__VA_ARGS__);                                                   \
    is_inside = is_nested

static void *report(bool is_nested, unsigned kind, void *block, size_t alignment, size_t size)
{
    if (!block || is_nested)
        return block;
    if (size >= LARGE_BLOCK_BYTES)
        pages_begin(block, (struct watched){.size = size}, 0);
    emit(kind, block, alignment, size);
    return block;
}

static size_t page_bytes(void) { return (size_t)getpagesize(); }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
EXPORT void *malloc(size_t size)
{
    CALL_NEXT(NULL, malloc, size);
    return report(is_nested, OP_MALLOC, result, 0, size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    CALL_NEXT(NULL, calloc, count, size);
    return report(is_nested, OP_CALLOC, result, 0, count * size);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
    CALL_NEXT(NULL, memalign, alignment, size);
    return report(is_nested, OP_MEMALIGN, result, alignment, size);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    CALL_NEXT(NULL, aligned_alloc, alignment, size);
    return report(is_nested, OP_MEMALIGN, result, alignment, size);
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    CALL_NEXT(ENOMEM, posix_memalign, block, alignment, size);
    report(is_nested, OP_MEMALIGN, result == 0 ? *block : NULL, alignment, size);
    return result;
}

EXPORT void *valloc(size_t size)
{
    CALL_NEXT(NULL, valloc, size);
    return report(is_nested, OP_MEMALIGN, result, page_bytes(), size);
}

EXPORT void *pvalloc(size_t size)
{
    CALL_NEXT(NULL, pvalloc, size);
    size_t page = page_bytes();
    return report(is_nested, OP_MEMALIGN, result, page, (size + page - 1) & -page);
}

/* A program may have used all of the block, and not only what it asked for. */
static size_t bytes_to_keep(void *block)
{
    if (!block)
        return 0;
    return next.malloc_usable_size ? next.malloc_usable_size(block) : SIZE_MAX;
}

/* Another thread may be handed the old address before this call returns. So the block first takes
 * a name that no other can have: the address of this thread's own variable. */
EXPORT void *realloc(void *block, size_t size)
{
    uintptr_t name = (uintptr_t)block;
    struct watched old = block && !is_inside ? pages_end(block) : (struct watched){0};
    size_t kept_bytes = size >= LARGE_BLOCK_BYTES ? bytes_to_keep(block) : 0;
    bool is_renamed = block && !is_inside && !__libc_single_threaded;
    if (is_renamed) {
        emit(EVENT_RENAME, (const void *)&is_inside, name, 0);
        name = (uintptr_t)&is_inside;
    }
    CALL_NEXT(NULL, realloc, block, size);
    if (!is_nested && result && size >= LARGE_BLOCK_BYTES)
        pages_begin(result, (struct watched){size, old.whole_pages}, kept_bytes);
    else if (old.size && !result && size)
        pages_begin(block, old, old.size);
    if (!is_nested && (result || !size))
        emit(OP_REALLOC, result, name, size);
    else if (is_renamed)
        emit(EVENT_RENAME, block, name, 0);
    return result;
}

EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes = 0;
    return realloc(block, __builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes);
}

static volatile bool is_reached;

EXPORT void free(void *block)
{
    if (!block) {
        if (!is_reached)
            is_reached = true;
        return;
    }
    if (!next.free && !find_next())
        return;
    if (!is_inside) {
        pages_end(block);
        emit(OP_FREE, block, 0, 0);
    }
    next.free(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The C++ libraries' operator new calls malloc, so it needs no wrapper. jemalloc's does not. */
extern void *operator_new(size_t size) __asm__("_Znwm") __attribute__((weak));

static bool has_direct_new(void)
{
    return operator_new && (next.free || find_next()) &&
           are_of_one_library((void *)operator_new, (void *)next.malloc);
}

/* A call by name goes where the program's calls go, which shows whether they come here. */
static __attribute__((constructor)) void start(void)
{
    void (*volatile programs_free)(void *) = free;
    programs_free(NULL);
    struct channel *channel = emit_channel();
    if (channel) {
        channel->has_own_malloc = !is_reached;
        channel->has_direct_new = has_direct_new();
    }
}
