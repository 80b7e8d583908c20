/* account.h - where a heap's bytes went, from the addresses that an allocator returned. Members are
 * named as their JSON keys; docs/tuning.md describes each. */
#pragma once
#include "explain/effort.h"
#include "supervise/replay.h"

enum part_kind {
    PART_NONE,
    PART_PAYLOAD,
    PART_TAGS,
    PART_PADDING,
    PART_TABLES,
    PART_FREE,
    PART_OVERHEAD,
    PART_HOLES,
    PART_TOP,
    PART_LATER_GROWTH,
    PART_KINDS
};
enum evidence { BY_ADDRESSES, BY_WALKER };

struct part {
    enum part_kind kind;
    int64_t bytes;
    double index_points;   /* gained on this trace alone if these bytes were saved */
    double points_in_mean; /* the most that they would gain as one of the scored traces */
};

/* Requests of one kind and like sizes that grew the heap although enough bytes were free. */
struct growth {
    enum op_kind request;
    int64_t count, grown_bytes, min_size, max_size, first_op, first_line;
};

/* A live block and the gap above it. */
struct stretch {
    int64_t offset, size, gap_bytes;
};

struct holes {
    int64_t count, typical_bytes, largest_bytes;
};

struct reallocs {
    int64_t count, moves, copied_bytes;
};

/* What blocks seem to cost beyond their payloads, judging by the tightest neighbours at the peak.
 */
struct layout {
    int64_t alignment, tag_bytes, least_block;
};

struct account {
    struct layout layout; /* not in the JSON, nor ... */
    bool is_pool;         /* ... this, which means that it has no index and never grows */
    int64_t schema;
    const char *allocator, *trace;
    int64_t bits, ops, peak_op, peak_line, peak_bytes, heap_bytes, live_blocks;
    double util;
    enum evidence basis;
    GPtrArray *parts; /* of struct part; they add up to heap_bytes, payload first */
    struct holes holes;
    GPtrArray *sample; /* of struct stretch, at the peak, around a typical hole */
    int64_t growths;
    GPtrArray *needless_growths; /* of struct growth, the largest first */
    struct reallocs reallocs;
    enum part_kind largest_loss; /* none if nothing is wasted */
    char *summary;

    /* The caller's to add. */
    struct effort *work;
    GPtrArray *ranking;   /* of struct loss */
    struct fault *filled; /* of the request after these, if they are all that the heap could hold */
    char *shortage;       /* what a smaller pool fails on; or NULL */
};

/* `scored_count` is the number of traces that the course scores. */
struct account *account_new(struct subject subject, const struct survey *survey,
                            unsigned scored_count);
void account_free(struct account *account);

/* Free it with g_free. */
char *account_to_json(const struct account *account);
