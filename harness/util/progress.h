/* progress.h - one status line on stderr, shown only on a terminal. Any thread may call these. */
#pragma once
#include <stddef.h>

/* Shows "ACTIVITY done/total", or "ACTIVITY done" when `total` is 0. */
void progress_show(const char *activity, size_t done, size_t total);

/* Text to go before each status from now on. Call it while no other thread runs. */
void progress_set_prefix(const char *text);

void progress_clear(void);
