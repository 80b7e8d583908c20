/* ledger.h - turns events, which name blocks by address, into requests that form a valid trace,
 * whatever the events are. Ids are reused, so they stay below the most blocks ever live. */
#pragma once
#include "trace/event.h"
#include "trace/trace.h"

enum { LEDGER_MAX_REQUESTS = 3 };

struct ledger;
struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);

/* Returns how many requests the event makes. A failed call and a free of NULL make none. */
unsigned ledger_apply(struct ledger *ledger, const struct event *event,
                      struct request requests[LEDGER_MAX_REQUESTS]);

/* False if no live block is at `address`. */
bool ledger_find(const struct ledger *ledger, uint64_t address, uint64_t *id);

/* A hint that an event for `address` is coming. */
void ledger_prefetch(const struct ledger *ledger, uint64_t address);

/* Appends a line for each kind of gap that there was. */
void ledger_describe_gaps(const struct ledger *ledger, GString *text);
