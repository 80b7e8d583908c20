#include "plugin/edition.h"
#include "util/error.h"
#include "util/list.h"
#include <string.h>

#define SHORT_TRACES                                                                               \
    "syn-array-short.rep syn-struct-short.rep syn-string-short.rep syn-mix-short.rep "
#define LONG_TRACES                                                                                \
    "ngram-fox1.rep syn-mix-realloc.rep bdd-aa4.rep bdd-aa32.rep bdd-ma4.rep bdd-nq7.rep "         \
    "cbit-abs.rep cbit-parity.rep cbit-satadd.rep cbit-xyz.rep ngram-gulliver1.rep "               \
    "ngram-gulliver2.rep ngram-moby1.rep ngram-shake1.rep syn-array.rep syn-mix.rep "              \
    "syn-string.rep syn-struct.rep"

const struct edition editions[] = {
    {.stock = &scoring_psu,
     .summary = "Penn State; needs a reference throughput",
     .marker = "MAX_HEAP_SIZE",
     .frees_null = true,
     .init_returns_bool = true,
     .traces = SHORT_TRACES "syn-largemem-short.rep " LONG_TRACES},
    {.stock = &scoring_cmu2020,
     .summary = "CMU, 64-bit, from 2016; needs a reference throughput",
     .marker = "MAX_DENSE_HEAP",
     .frees_null = true,
     .init_returns_bool = true,
     .heap_address = 0x800000000,
     .traces = SHORT_TRACES LONG_TRACES " syn-array-scaled.rep syn-string-scaled.rep "
                                        "syn-struct-scaled.rep syn-mix-scaled.rep"},
    {.stock = &scoring_cmu2013,
     .summary = "CMU about 2013, and PKU",
     .marker = "MAX_SPEED",
     .frees_null = true,
     .sbrk_takes_int = true,
     .heap_address = 0x800000000,
     .traces = "alaska.rep amptjp.rep bash.rep boat.rep cccp.rep chrome.rep coalesce-big.rep "
               "coalescing-bal.rep corners.rep cp-decl.rep exhaust.rep firefox.rep "
               "firefox-reddit.rep hostname.rep login.rep lrucd.rep ls.rep malloc.rep "
               "malloc-free.rep needle.rep nlydf.rep perl.rep qyqyc.rep random.rep random2.rep "
               "rm.rep rulsr.rep seglist.rep short2.rep"},
    {.stock = &scoring_csapp,
     .summary = "the CS:APP book's lab of 2002, and its near copies (the default)",
     .marker = "DEFAULT_TRACEFILES",
     .sbrk_takes_int = true,
     .heap_from_malloc = true,
     .traces = "amptjp-bal.rep cccp-bal.rep cp-decl-bal.rep expr-bal.rep coalescing-bal.rep "
               "random-bal.rep random2-bal.rep binary-bal.rep binary2-bal.rep realloc-bal.rep "
               "realloc2-bal.rep"},
    {.stock = NULL},
};

const struct edition *edition_find(const char *name, GError **error)
{
    const struct scoring *scoring = scoring_find(name, error);
    const struct edition *edition = editions;
    while (scoring && edition->stock != scoring)
        edition++;
    return scoring ? edition : NULL;
}

const struct edition *edition_default(void) { return edition_find(scoring_csapp.name, NULL); }

struct edition edition_copy(const struct edition *row)
{
    struct edition edition = *row;
    edition.scoring = *row->stock;
    return edition;
}

static bool refuse(const char *school, const char *symbol, GError **error)
{
    return fail(error,
                "this is %s's edition of the lab (%s), which has another interface and score; use "
                "that course's own driver",
                school, symbol);
}

bool edition_refuse_mit(GError **error) { return refuse("MIT", "my_malloc", error); }

bool edition_is_supported(const GPtrArray *exports, const GPtrArray *imports, GError **error)
{
    if (list_has(exports, "my_malloc") && list_has(exports, "my_reset_brk") &&
        !list_has(exports, "mm_malloc"))
        return edition_refuse_mit(error);
    return !list_has(imports, "mem_map") || refuse("Utah", "mem_map", error);
}
