/* views.h - what the reports show of a run on traces, before it is laid out as text or HTML. */
#pragma once
#include "model/results.h"
#include "report/table.h"

/* Names the traces, the scoring and the machine. */
const char *view_heading(const struct results *results);

/* Best first. */
GPtrArray *view_ranked(const struct results *results);

struct table *view_ranking(const struct results *results);
struct table *view_traces(const struct results *results, const struct entry *entry);

/* NULL if the run measured no latency. */
struct table *view_latency(const struct results *results);

/* The sentences that a reader needs in order to judge the ranking. */
GPtrArray *view_notes(const struct results *results);

/* One of them: why some of its times are those of its checks. NULL if none is. */
const char *view_checked_time(const struct entry *entry);

/* Whether it ran with settings that its name does not show. */
bool view_has_unnamed_settings(const struct entry *entry);

/* Appends its cause and suspects, if it has them, and its message. */
void view_cause(const struct fault *fault, GString *out);

/* Appends a fault in full, as plain lines. */
void view_fault(const struct fault *fault, GString *out);

/* Appends the entry's first fault in full and the others in a line each; nothing if it has none. */
void view_faults(const struct entry *entry, GString *out);
