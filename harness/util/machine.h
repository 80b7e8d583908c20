/* machine.h - facts about the machine that we are running on. */
#pragma once
#include <stdint.h>

/* Its model, interned; or NULL if the system does not say. */
const char *machine_cpu(void);

/* Its mode for transparent huge pages, such as "madvise", interned; or NULL. */
const char *machine_huge_pages(void);

/* The memory that can be used now without swapping. */
uint64_t machine_available_bytes(void);
