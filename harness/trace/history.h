/* history.h - gathers and checks the cues of a trace that is being built. Private to the builder.
 */
#pragma once
#include "trace/trace.h"

struct history *history_new(void);

/* Fails if no thread is there to make the request. Call it before the next function. */
bool history_expects_request(const struct history *history, GError **error);
void history_add_request(struct history *history, uint32_t index, uint32_t slot);

/* `op` counts the requests so far. A written block is live in `slot`. */
bool history_add(struct history *history, struct remark remark, uint32_t op, uint32_t slot,
                 GError **error);

/* Frees the history, fills in its part of the trace, and returns the cues in order. */
GArray *history_finish(struct history *history, struct trace *trace);
