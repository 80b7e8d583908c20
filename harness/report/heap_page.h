/* heap_page.h - heap.html: one page, needing no other file, that steps through a replay. */
#pragma once
#include "trace/trace.h"
#include "util/output.h"

#define HEAP_PAGE_FILE "heap.html"
extern const struct output_kind heap_page_file;

/* The state after one request. */
struct page_step {
    uint64_t offset, heap_bytes;
};

/* A 32-bit word of the heap, as a request left it. */
struct page_store {
    int64_t op; /* -1 is mm_init */
    uint64_t offset;
    uint32_t value;
    const char *file; /* its name; or NULL */
    char **lines;     /* of that file, ending with NULL */
    unsigned line;
};

struct heap_page {
    const char *title, *story;
    const struct trace *trace;
    const struct page_step *steps;
    uint32_t count;        /* of the requests that were begun; at least 1 */
    int64_t start, failed; /* the request that it opens at, and one that gave no block; or -1 */
    uint64_t first_heap_bytes;

    /* A block is its payload and tags, rounded up; `lead_bytes` of that lie below the payload. */
    uint64_t lead_bytes, tag_bytes, alignment, least_bytes;

    const GArray *stores;      /* in order; or NULL */
    const GPtrArray *suspects; /* of struct suspect; or NULL */
};

bool heap_page_write(const struct heap_page *page, const char *path, GError **error);
