/* fault_kind.h - the ways in which an allocator can fail. Workers include this too. */
#pragma once

enum fault_kind {
    FAULT_NONE,
    FAULT_BUILD,
    FAULT_INIT,
    FAULT_NULL,
    FAULT_MISALIGNED,
    FAULT_OUTSIDE_HEAP,
    FAULT_FOREIGN_MEMORY,
    FAULT_OVERLAP,
    FAULT_CORRUPT,
    FAULT_REALLOC_DATA,
    FAULT_NOT_ZEROED,
    FAULT_HEAP_CHECK,
    FAULT_CRASH,
    FAULT_EXIT,
    FAULT_HANG,
    FAULT_TIMEOUT,
    FAULT_HIDDEN, /* stands for any of the others, in what a student sees of a hidden trace */
    FAULT_KINDS
};
