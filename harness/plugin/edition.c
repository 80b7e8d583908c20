#include "plugin/edition.h"
#include "util/error.h"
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
     .ratio_min = .3,
     .ratio_max = .9,
     .summary = "Penn State; needs --reference-kops",
     .marker = "MAX_HEAP_SIZE",
     .frees_null = true,
     .init_returns_bool = true,
     .traces = SHORT_TRACES "syn-largemem-short.rep " LONG_TRACES},
    {.stock = &scoring_cmu2020,
     .ratio_min = .5,
     .ratio_max = .9,
     .summary = "CMU, 64-bit, from 2016; needs --reference-kops",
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

void edition_set_reference(struct edition *edition, double reference_kops)
{
    edition->scoring.reference_kops = reference_kops;
    edition->scoring.kops_min = edition->ratio_min * reference_kops;
    edition->scoring.kops_max = edition->ratio_max * reference_kops;
}

bool edition_is_supported(const char *file_or_symbol, GError **error)
{
    static const struct {
        const char *school, *file, *symbol;
    } others[] = {{"Utah", "pagemap.h", "mem_map"}, {"MIT", "allocator_interface.h", "my_malloc"}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (!strcmp(file_or_symbol, others[i].file) || !strcmp(file_or_symbol, others[i].symbol))
            return fail(error,
                        "this is %s's edition of the lab (%s), which has another interface and "
                        "score; use that course's own driver",
                        others[i].school, others[i].symbol);
    return true;
}
