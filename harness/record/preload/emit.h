/* emit.h - a recorded process's end of its channel. Nothing here allocates, changes errno or is a
 * cancellation point. Without a `bench` that listens, it all does nothing. */
#pragma once
#include "record/channel.h"
#include <dlfcn.h>

#define EXPORT __attribute__((visibility("default")))

/* Fills the member `name` of the file's table `next` with the definition that ours hides. */
#define FIND(name) (next.name = dlsym(RTLD_NEXT, #name))

/* The other models of thread-local storage may call malloc. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

void emit(unsigned kind, const void *address, uintptr_t old, size_t size);

/* Has `bench` look at the process, and at `block` if that is not NULL, and waits for it. */
void emit_look(const void *block);

/* The last look, before an exit or an exec. A child of vfork may call it. */
void emit_farewell(void);

uint64_t emit_now_ns(void);

/* This process's channel, opened on first use; NULL if it is not being recorded. */
struct channel *emit_channel(void);

/* NULL if this program has never been recorded. */
struct directory *emit_directory(void);
