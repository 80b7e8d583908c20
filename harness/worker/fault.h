/* fault.h - ends the worker with a note of what the allocator did, and where in its code. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

extern struct mailbox *mailbox;
extern struct job job; /* a private copy, out of the way of most stray writes */

/* Turns crashes, exit() and SIGUSR1 (bench's "time is up") into faults. */
void fault_catch_all(void);

/* For each further thread. Only one runs at a time, so they share a stack for signals. */
void fault_catch_in_thread(void);

/* Backtraces keep the frames whose code is in [start, end), as offsets from `load_address`. */
void fault_set_code(uintptr_t load_address, uintptr_t start, uintptr_t end);

/* The caller fills in the details in mailbox->fault first. `text` may be NULL. */
_Noreturn void fault_raise(enum fault_kind kind, const char *text);

/* The worker cannot go on, through no fault of the allocator. errno gives the reason. */
_Noreturn void fault_give_up(const char *what);

/* Zeroed memory for the harness, which must not use malloc. It is not counted as resident. */
void *harness_map(uint64_t bytes);

/* Brackets work of ours that may be long, such as writing a payload. */
static inline void harness_enter(void) { mailbox->progress.in_harness = true; }
static inline void harness_leave(void) { mailbox->progress.in_harness = false; }
