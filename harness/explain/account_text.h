/* account_text.h - an account of the heap, in a table and in plain words. */
#pragma once
#include "explain/account.h"

/* The largest loss, its cost as one of `trace_count` scored traces, its cause, and what to try. */
const char *account_summarize(const struct account *account, unsigned trace_count);

void account_as_text(const struct account *account, GString *out);
