/* proc.h - what /proc says of the program's processes. Any of them may be gone at any time. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Memory here is resident and anonymous, private or shared: all that no file on a disk backs. */
struct vitals {
    pid_t process, thread; /* `process` is 0 if it is gone; `thread` is one that still runs */
    int64_t threads;
    int64_t bytes; /* by the kernel's counters: quick, and a page counts for each that maps it */
};

struct vitals proc_vitals(pid_t thread);

/* Exact and slow, with a share of each page that others map too. -1 if it cannot be read. */
int64_t proc_share_bytes(pid_t thread);

/* Sends a signal to every living descendant of this process, and returns their number. */
unsigned proc_signal_descendants(int number);
