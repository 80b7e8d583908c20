/* large.h - the live large blocks of a recorded process, and how much of each it has written. */
#pragma once
#include "record/channel.h"
#include "trace/write.h"

/* It adds its w lines to `writer`. */
struct large *large_new(struct trace_writer *writer);
void large_free(struct large *large);

/* Call for each request, in order, before it goes to the writer. `address` is its result. */
void large_follow(struct large *large, const struct request *request, uint64_t address);

/* Whether any is not known to be written whole. */
bool large_has_blocks(const struct large *large);

/* Takes the process's own count of a block's inner pages. */
void large_take_count(struct large *large, uint64_t id, uint64_t pages);

/* These count from the process's open pagemap. One block, which the process is leaving alone: */
void large_count_one(struct large *large, int pagemap, uint64_t id);

/* And those that are not written whole, in turn, for up to `limit_ns`. The process has run ahead of
 * the trace, and may have freed some. So the counts wait until the trace has caught up, and are
 * then written or thrown away. */
void large_count_all(struct large *large, int pagemap, uint64_t limit_ns);
bool large_has_counts(const struct large *large);
void large_write_counts(struct large *large);
void large_forget_counts(struct large *large);

/* Takes every block to be written whole, for a process that can no longer be seen. */
void large_give_up(struct large *large);

/* No less than the memory that the allocator can have had resident for all the blocks so far. */
uint64_t large_reach_bytes(const struct large *large);
