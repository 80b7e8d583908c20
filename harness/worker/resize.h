/* resize.h - realloc for an allocator that has only malloc and free. */
#pragma once
#include "worker/protocol.h"
#include <stddef.h>

/* Notes how many bytes each realloc of this trace has to keep. */
void resize_prepare(const struct op *ops);

void *resize_by_copying(void *old, size_t size);
