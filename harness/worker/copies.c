/* copies.c - what an observed or counted allocator calls in place of memcpy and its kin. */
#include "worker/memlib.h"
#include "worker/observe.h"
#include "worker/serve.h"
#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
EXPORT void *__wrap_memmove(void *to, const void *from, size_t bytes)
{
    observe_copy(to, bytes, __builtin_return_address(0));
    serve_note_copy(bytes, __builtin_return_address(0));
    return memmove(to, from, bytes);
}

EXPORT void *__wrap_memcpy(void *to, const void *from, size_t bytes)
{
    observe_copy(to, bytes, __builtin_return_address(0));
    serve_note_copy(bytes, __builtin_return_address(0));
    return memcpy(to, from, bytes);
}

EXPORT void *__wrap_memset(void *to, int value, size_t bytes)
{
    observe_copy(to, bytes, __builtin_return_address(0));
    return memset(to, value, bytes);
}

ALIAS(__wrap_memmove) void *__wrap_mem_memcpy(void *to, const void *from, size_t bytes);
ALIAS(__wrap_memmove) void *__wrap_mm_memcpy(void *to, const void *from, size_t bytes);
ALIAS(__wrap_memset) void *__wrap_mem_memset(void *to, int value, size_t bytes);
ALIAS(__wrap_memset) void *__wrap_mm_memset(void *to, int value, size_t bytes);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
