/* protocol.h - how `bench` and a worker talk.
 *
 * A worker inherits a socket, a mailbox (shared memory) and the trace (its requests and cues).
 * It sends one byte when it has started, before it loads the allocator, then answers each command
 * byte with one byte; arguments and results are in the mailbox. On a fault it fills in the
 * mailbox's fault and exits.
 *
 * The allocator can write anywhere in its worker, so `bench` trusts nothing in the mailbox as an
 * index, a length or a terminated string. 32-bit fields come in pairs: both word sizes then agree
 * on the layout. */
#pragma once
#include "model/access.h"
#include "model/fault_kind.h"
#include "plugin/abi.h"
#include "trace/cue.h"

enum { FD_SOCKET = 3, FD_MAILBOX, FD_TRACE, FD_COUNT };

enum command {
    COMMAND_DESCRIBE, /* only load the allocator */
    COMMAND_CHECK,    /* the payload pass, then the address pass */
    COMMAND_TIME,     /* `warm_passes`, then `timed_passes` */
    COMMAND_LATENCY,  /* one pass with a clock reading around every request */
    COMMAND_SERVE,    /* one pass, neither checked nor timed */
    COMMAND_NEXT,     /* forget all, and take the mailbox's job and the trace sent with this byte */
    COMMAND_RENEW,    /* the same by starting the program anew, in the sandbox that it is in */
};

enum stage {
    STAGE_LOAD,
    STAGE_INIT,
    STAGE_REQUEST,
    STAGE_WATCH,
    STAGE_HEAP_CHECK,
    STAGE_THREAD_END,
    STAGE_END
};

/* How the payload pass is made. */
enum replay_kind {
    REPLAY_PLAIN, /* on one thread, writing every block whole */
    REPLAY_COLD,  /* as the cues say, and then the address pass as usual */
    REPLAY_AGAIN, /* the same with no address pass; and unchecked, unless `walk_op` is set */
    REPLAY_PACED, /* that, on the real clock */
};

#define NO_OP UINT32_MAX
enum { PATH_BYTES = 4096, TEXT_BYTES = 256, MAX_FRAMES = 8, TEAM_FIELDS = 5, MAX_PASSES = 101 };

struct job {
    uint32_t op_count, slot_count;
    uint32_t thread_count, core; /* which of its cores a cold pass keeps to */
    uint32_t interface, alignment;
    uint32_t init_failure, sbrk_takes_int;
    uint32_t checker, check_every; /* call the heap checker after every so many requests; 0: no */
    uint32_t touch;                /* timed passes write the payloads */
    uint32_t walk_op;              /* log every request, and walk the heap after this one */
    uint32_t watch_origin;         /* after each request, check byte `watch_offset` of this block */
    uint32_t stop_pass;            /* raise SIGTRAP in this pass (0: never) ... */
    uint32_t stop_op;              /* ... before this request, or before mm_init for NO_OP */
    uint32_t heap_offset;          /* of the heap's base from a page start */
    uint32_t small_pages;          /* no huge pages: resident memory is to be counted */
    uint32_t fills_huge_blocks;    /* the payload pass writes every page, even without a pattern */
    uint32_t clocks_requests;      /* the payload pass adds up the allocator's own time */
    uint32_t peak_op;              /* of what the payload pass writes */
    uint32_t replay_kind, cue_count;
    uint32_t access_room;       /* for the accesses of an observed build, where `steps` would be */
    uint32_t reads_from;        /* the first request whose reads are logged; NO_OP: only harm is */
    uint32_t has_tally, unused; /* for a counted build, where `steps` would be */
    uint64_t peak_bytes, duration_ms;
    uint64_t heap_address;   /* where to map the heap; 0: anywhere */
    uint64_t heap_limit;     /* 0: all that can be reserved */
    uint64_t spare_bytes;    /* if not 0, all that may be mapped after the heap and the trace */
    uint64_t prefault_bytes; /* of the heap, so that a slow pass needs no warm-up */
    uint64_t watch_offset;
    char checker_name[32];
    char path[PATH_BYTES]; /* of the allocator */
};

/* All that a limited worker may map. Most traces round to the same. */
static inline uint64_t job_address_bytes(const struct job *job, uint64_t heap_bytes)
{
    uint64_t bytes =
        heap_bytes + trace_file_bytes(job->op_count, job->cue_count) + job->spare_bytes;
    return (bytes | ((16 << 20) - 1)) + 1;
}

struct progress {
    uint32_t op;   /* NO_OP before the first request */
    uint32_t pass; /* from 1 */
    uint32_t stage;
    uint32_t in_harness; /* the worker's own code is running, so the time is not the allocator's */
    uint32_t leftovers;  /* how many blocks have been freed after the last request */
    uint32_t cue;        /* of a cold pass: the last one that it has come to ... */
    uint32_t task, unused; /* ... and the system's id of the thread that runs */
};

/* A live block. `origin` is the request that allocated it and `resized` the last one to size it. */
struct block_note {
    uint64_t address, size;
    uint32_t origin, resized;
};

struct fault_note {
    uint32_t kind, frame_count;
    uint64_t address;        /* what the request returned, or what a crash touched */
    uint64_t value;          /* the alignment needed, a signal, an exit status or a byte's offset */
    struct block_note block; /* the block that was overlapped or damaged */
    uint64_t frames[MAX_FRAMES]; /* code offsets in the allocator, innermost first */
    char text[TEXT_BYTES];
};

struct heap_note {
    uint64_t base, bytes, limit;
    int64_t refused; /* the last increment that mem_sbrk turned down in this pass, or 0 ... */
    uint64_t refused_at_bytes, refused_in_op; /* ... and the heap's size and the request then */
};

struct walk_note {
    uint64_t used_bytes, tag_bytes, free_bytes; /* tags are those of used blocks */
};

/* Times to 1 part in 32: a bucket is a power of two and the five bits below it. */
enum { LATENCY_BITS = 5, LATENCY_BUCKETS = (64 - LATENCY_BITS + 1) << LATENCY_BITS };
struct latency_note {
    uint64_t worst_ns;
    uint32_t counts[LATENCY_BUCKETS];
};

static inline unsigned latency_bucket(uint64_t ns)
{
    if (ns < 1u << LATENCY_BITS)
        return (unsigned)ns;
    unsigned shift = 63 - LATENCY_BITS - (unsigned)__builtin_clzll(ns);
    return (shift << LATENCY_BITS) + (unsigned)(ns >> shift);
}

static inline uint64_t latency_bucket_floor_ns(unsigned bucket)
{
    unsigned shift = bucket >> LATENCY_BITS ? (bucket >> LATENCY_BITS) - 1 : 0;
    return (uint64_t)(bucket - (shift << LATENCY_BITS)) << shift;
}

/* Resident memory in a cold pass. Each point is the most in an equal step of the recorded time. */
enum { CURVE_POINTS = 400 };
struct curve_note {
    uint64_t peak_bytes, mean_bytes, end_bytes;
    uint64_t has_own_threads; /* the allocator has started some */
    uint64_t points[CURVE_POINTS];
};

static inline uint64_t curve_point_count(uint64_t duration_ms)
{
    return duration_ms < CURVE_POINTS ? duration_ms + 1 : CURVE_POINTS;
}

/* The state after one request of the address pass, or of a cold one. */
struct step_note {
    uint64_t offset; /* of the block from the heap's base */
    uint64_t heap_bytes;
};

struct mailbox {
    struct job job;
    uint32_t warm_passes, timed_passes;

    volatile struct progress progress;
    struct fault_note fault;
    struct heap_note heap;
    char failure[TEXT_BYTES]; /* why the worker itself could not go on */
    uint64_t failure_errno;

    char served_by[PATH_BYTES];
    char team[TEAM_FIELDS][TEXT_BYTES];
    uint32_t has_team, walked;
    uint64_t emulated_kinds;  /* a bit for each enum op_kind */
    uint64_t footprint_bytes; /* the heap's size, or the peak growth of resident memory */
    uint64_t startup_bytes;
    uint64_t placement; /* a digest of the address pass's addresses, which timed passes repeat */
    uint64_t stray_heap_bytes; /* the largest heap of a timed pass that did not */
    uint64_t requests_ns;      /* see `clocks_requests` */
    uint64_t pass_ns, yardstick_ns;
    uint64_t init_heap_bytes;
    uint64_t access_count, library_start, library_end;
    struct walk_note walk;
    struct curve_note curve;
    struct latency_note latency[OP_KINDS];
    struct step_note steps[]; /* one a request when `walk_op` is set */
};

/* A site is a call that the compiler has put in, and is known by its offset in the library. */
enum { SITE_BYTES = 4, TALLY_SITES = 1 << 16, TALLY_INIT = OP_KINDS };
struct tally_note {
    uint64_t steps[TALLY_INIT + 1][TALLY_SITES]; /* by the kind of request */
    uint64_t copied_bytes[TALLY_SITES];
};

static inline struct tally_note *mailbox_tally(struct mailbox *mailbox)
{
    return (struct tally_note *)(mailbox + 1);
}

static inline struct access *mailbox_accesses(struct mailbox *mailbox)
{
    return (struct access *)(mailbox + 1);
}

static_assert(sizeof(struct job) == 4288 && sizeof(struct fault_note) == 368, "no padding");
