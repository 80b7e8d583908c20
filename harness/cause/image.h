/* image.h - an observed allocator's memory at one moment: what it wrote where, and what is live.
 */
#pragma once
#include "supervise/observation.h"

enum { WORD_BYTES = 4 };
#define NO_ACCESS UINT32_MAX

struct word {
    uint32_t value;
    uint32_t writer; /* an index into the accesses */
};

struct payload {
    uint64_t address, size;
    uint32_t op; /* that gave it this size */
};

struct image {
    const struct observation *seen;
    const struct trace *trace;
    uint32_t next; /* the first access that has not been applied */
    uint32_t pass;
    uint64_t heap_end;

    GTree *words, *live;     /* by address */
    struct payload *slots;   /* as the trace numbers them */
    struct payload returned; /* by the last request. The program has yet to write it */
};

/* One whose keys are addresses. */
GTree *image_tree_new(GDestroyNotify free_value);

struct image image_new(const struct observation *seen, const struct trace *trace);
void image_clear(struct image *image);
typedef struct image Image;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Image, image_clear)

/* Applies the next access, and returns it; NULL at the end. */
const struct access *image_step(struct image *image);

/* NULL unless the allocator wrote it in this pass, and no payload has covered it since. */
const struct word *image_word(const struct image *image, uint64_t address);

/* The same for any pass. */
const struct word *image_old_word(const struct image *image, uint64_t address);

/* The writer of that word, or NO_ACCESS. */
uint32_t image_writer(const struct image *image, uint64_t address);

/* The address of the nearest such word below, or above; 0 if there is none. */
uint64_t image_word_below(const struct image *image, uint64_t address);
uint64_t image_word_above(const struct image *image, uint64_t address);

/* The lowest live payload that ends above `address`; or NULL. */
const struct payload *image_payload_from(const struct image *image, uint64_t address);

static inline bool access_is_store(const struct access *access)
{
    return access->kind == ACCESS_WRITE || access->kind == ACCESS_COPY;
}

static inline bool access_touches(const struct access *access, uint64_t address, uint64_t bytes)
{
    return access->address < address + bytes && address < access->address + access->bytes;
}

static inline bool address_is_static(const struct observation *seen, uint64_t address)
{
    return address >= seen->library_start && address < seen->library_end;
}
