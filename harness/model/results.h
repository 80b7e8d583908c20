/* results.h - the results model. Every output is a function of it, fresh or read from a file.
 *
 * Members are named as their JSON keys; docs/results.md describes each. What was not measured is
 * NULL, NAN or -1. A `const char *` is interned. Names are valid UTF-8 with no control characters.
 */
#pragma once
#include "model/fault.h"
#include "model/program.h"
#include "model/scoring.h"

enum { RESULTS_SCHEMA = 1 };

struct machine {
    const char *cpu, *kernel, *libc, *huge_pages;
    int64_t cores, memory_bytes;
    double loop_ns; /* what the replay loop itself costs a request; never subtracted */
};

struct settings {
    double time, timeout;     /* `time` is NAN in an untimed run */
    int64_t heap_limit, pool; /* the options of those names, if they were given */
    bool touch, work;
};

enum weight { WEIGHT_NONE, WEIGHT_BOTH, WEIGHT_UTIL, WEIGHT_SPEED };

struct trace_source {
    const char *name, *hash;
    const char *suite, *path; /* one or the other */
    int64_t weight;           /* an enum weight */
    bool hidden;              /* from students, by the course file */
    int64_t format, threads;
    double duration_secs;
    struct witness program;
    const char *smallest; /* the row to use for memory; NULL where none clearly beats glibc */
};

/* How a row's memory was measured. */
enum method {
    METHOD_PLAIN, /* on one thread, with every block written whole */
    METHOD_COLD,  /* by a format 2 trace's cues, with start-up memory counted in */
};
extern const char *const method_words[];

/* One allocator on one trace. */
struct row {
    const char *name; /* the trace's */
    int64_t ops, peak_bytes, heap_bytes;
    bool valid;
    double util, secs, kops;
    bool util_coarse;       /* resident memory under a peak of 1 MiB: mostly page rounding */
    bool timed_in_check;    /* its timed passes did less work than its checked ones */
    GArray *samples;        /* seconds a pass, one for each round */
    GArray *yardstick_secs; /* the yardstick's time beside each sample */
    GPtrArray *emulated;    /* "calloc", "memalign": requests that the harness had to build */
    struct fault *fault;
    enum method method;
    bool threads_merged;   /* resident memory, from one thread that stands for several */
    int64_t written_bytes; /* a cold row's utilization is of this peak */
    struct usage *usage;   /* of a cold row that has figures */
    int64_t work, copied_bytes;
    int64_t larger_pools;     /* how many sizes above the smallest pool were found to serve too */
    int64_t lucky_pool_bytes; /* a smaller pool that serves, though a larger one does not */
};

struct latency {
    const char *request;
    int64_t count, median_ns, p99_ns, worst_ns;
};

enum origin { ORIGIN_UNKNOWN, ORIGIN_BUNDLED, ORIGIN_SYSTEM, ORIGIN_SOURCE, ORIGIN_LIBRARY };

/* What utilization is a share of. */
enum basis { BASIS_UNKNOWN, BASIS_BRK, BASIS_RESIDENT, BASIS_POOL };
extern const char *const basis_words[];

/* Where `grade` found a submission. Paths are within the class's download. */
struct handin {
    const char *id; /* the student's, on the platform */
    const char *file;
    GPtrArray *supersedes, *notes;
    const char *problem; /* why there was nothing to build */
};
extern const struct schema handin_schema;

/* One allocator. Its totals are null unless it is valid on every trace. */
struct entry {
    const char *name, *family;
    enum origin origin;
    const char *id;   /* the bundled or system allocator's own name */
    const char *path; /* the source, lab folder or library */
    const char *build, *served_by;
    GPtrArray *flags; /* the course's, that it was built with; NULL if they were ours */
    GPtrArray
        *settings; /* "KEY=VALUE": a production allocator's variables, or a source's constants */
    int64_t bits, static_bytes, startup_bytes;
    bool valid;
    enum basis util_basis;
    int64_t fixed_heap_bytes; /* what mm_init takes, if no request ever asks for more */
    int64_t work, copied_bytes;
    const char *work_build; /* the compiler and flags, on which work depends */
    double util, kops;
    GArray *kops_ci; /* low and high, 95% */
    GArray *util_ci; /* the same, for resident memory that was measured several times */
    struct perf_index *perf_index;
    double points;             /* what the course gives for that, and for valid traces */
    GPtrArray *latency;        /* of struct latency */
    struct fault *fault_at_64; /* why a bare source file is reported at 32 bit */
    GPtrArray *traces;         /* of struct row, in the order of the results' traces */
    struct usage *usage;       /* exactly if the results are of a program */
    struct handin *handin;
};

struct results {
    int64_t schema;
    const char *version, *date;
    struct machine machine;
    struct scoring scoring;
    struct settings settings;
    const char *suite;       /* what the heading calls the set of traces */
    GPtrArray *traces;       /* of struct trace_source */
    struct program *program; /* from `bench try`, which has no traces */
    GPtrArray *allocators;   /* of struct entry */
};

extern const struct schema results_schema;

/* Each starts out all null. Whatever is added to a list or a pointer belongs to its owner. */
struct results *results_new(void);
struct trace_source *trace_source_new(void);
struct entry *entry_new(void);
struct row *row_new(void);

void results_free(struct results *results);
void trace_source_free(struct trace_source *source);
void entry_free(struct entry *entry);
void row_free(struct row *row);

typedef struct results Results;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* Results that say when and on what machine they were made, and nothing else yet. */
struct results *results_begin(void);

/* Sets its heap and utilization. A heap of 0 bytes under a peak above 0 was not measured. */
void row_set_heap(struct row *row, uint64_t peak_bytes, uint64_t heap_bytes);

bool entry_is_resident(const struct entry *entry);

/* As words of a shell command; empty if it has none. */
const char *entry_settings_text(const struct entry *entry);

/* The shell command that runs `command` under it. `preload` is for LD_PRELOAD, or NULL. */
const char *entry_use_line(const struct entry *entry, const char *preload, const char *command);

unsigned entry_valid_traces(const struct entry *entry);

/* The first row with a fault, or NULL. */
const struct row *entry_first_fault(const struct entry *entry);

/* NULL if there is none of that name. */
struct entry *results_find(const struct results *results, const char *name);
struct row *entry_find(const struct entry *entry, const char *name);

bool results_all_valid(const struct results *results);

struct results *results_copy(const struct results *results);

/* The JSON text, with paths relative to `folder`. Free it with g_free. */
char *results_to_json(const struct results *results, const char *folder);
