#include "model/fault.h"

static const char *const kind_words[FAULT_KINDS + 1] = {
    [FAULT_NONE] = "",
    [FAULT_BUILD] = "build",
    [FAULT_INIT] = "init",
    [FAULT_NULL] = "null",
    [FAULT_MISALIGNED] = "misaligned",
    [FAULT_OUTSIDE_HEAP] = "outside-heap",
    [FAULT_FOREIGN_MEMORY] = "foreign-memory",
    [FAULT_OVERLAP] = "overlap",
    [FAULT_CORRUPT] = "corrupt",
    [FAULT_REALLOC_DATA] = "realloc-data",
    [FAULT_NOT_ZEROED] = "not-zeroed",
    [FAULT_HEAP_CHECK] = "heap-check",
    [FAULT_CRASH] = "crash",
    [FAULT_EXIT] = "exit",
    [FAULT_HANG] = "hang",
    [FAULT_TIMEOUT] = "timeout",
    [FAULT_HIDDEN] = "hidden",
};

#define F(...) FIELD(struct suspect, __VA_ARGS__)
const struct schema suspect_schema =
    SCHEMA(struct suspect, F(source, LINE, REQUIRED), F(op, INT), F(message, LINE, REQUIRED));
#undef F

#define F(...) FIELD(struct fault, __VA_ARGS__)
const struct schema fault_schema =
    SCHEMA(struct fault, F(kind, ENUM, REQUIRED, .words = kind_words), F(op, INT), F(line, INT),
           F(thread, INT), F(pool_bytes, INT), F(message, TEXT, REQUIRED), F(source, LINE),
           F(backtrace, LINES), F(reproduce, LINE), F(debug, LINE), F(cause, TEXT),
           F(suspects, LIST, .schema = &suspect_schema));
#undef F

struct fault *fault_new(enum fault_kind kind)
{
    struct fault *fault = schema_new(&fault_schema);
    fault->kind = kind;
    return fault;
}

void fault_free(struct fault *fault) { schema_free(&fault_schema, fault); }
const char *fault_name(const struct fault *fault) { return kind_words[fault->kind]; }

bool fault_is_same(const struct fault *one, const struct fault *other)
{
    return one && other ? one->kind == other->kind && one->op == other->op : one == other;
}
