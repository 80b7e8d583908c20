/* foreign.h - catches an allocator that takes memory from anywhere but mem_sbrk. */
#pragma once
#include <link.h>

/* Points the library's own imports of malloc, sbrk, mmap and their kin at functions that raise
 * `foreign-memory`. What libc allocates for itself, as in printf, goes on as usual. */
void foreign_forbid(const struct link_map *library);
