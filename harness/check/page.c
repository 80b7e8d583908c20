#include "check/page.h"
#include "report/heap_page.h"
#include "report/views.h"
#include "util/files.h"

enum { MAX_STORES = 50000 };

const char *page_path_for(const char *trace_file)
{
    const char *folder = path_folder(trace_file);
    return g_str_equal(folder, ".") ? HEAP_PAGE_FILE : path_join(folder, HEAP_PAGE_FILE);
}

static void add_stores(const struct inquiry *inquiry, const struct image *image,
                       const struct access *access, GArray *stores)
{
    const struct observation *seen = inquiry->seen;
    const struct place *place = source_frame(inquiry->source, access, 0);
    uint64_t offset = access->address - seen->heap_base;
    if (access->bytes > sizeof access->value || offset > seen->heap_bytes + 4096 ||
        stores->len >= MAX_STORES)
        return;
    for (uint64_t at = offset - offset % WORD_BYTES; at < offset + access->bytes;
         at += WORD_BYTES) {
        const struct word *word = image_word(image, seen->heap_base + at);
        struct page_store store = {(int32_t)access->op,
                                   at,
                                   word ? word->value : 0,
                                   place ? place->file : NULL,
                                   place ? source_lines(inquiry->source, place) : NULL,
                                   place ? place->line : 0};
        g_array_append_val(stores, store);
    }
}

/* Of the pass that failed. */
static void follow(const struct inquiry *inquiry, struct heap_page *page, struct page_step *steps,
                   GArray *stores)
{
    const struct observation *seen = inquiry->seen;
    const struct access *last = &seen->accesses[seen->count - 1];
    g_auto(Image) image = image_new(seen, page->trace);
    for (const struct access *access; (access = image_step(&image));) {
        uint64_t offset = access->address - seen->heap_base;
        if (access->pass != last->pass)
            continue;
        if (access_is_store(access))
            add_stores(inquiry, &image, access, stores);
        else if (access->kind == ACCESS_RETURN && access->op == ACCESS_IN_INIT)
            page->first_heap_bytes = access->value;
        else if (access->kind == ACCESS_RETURN)
            steps[access->op] = (struct page_step){MIN(offset, seen->heap_bytes), access->value};
    }
    page->count = (uint32_t)MAX(seen->fault->op + 1, 1);
    steps[page->count - 1].heap_bytes = seen->heap_bytes;
    bool has_block = last->kind == ACCESS_RETURN && last->op == page->count - 1 &&
                     last->address - seen->heap_base < seen->heap_bytes;
    page->failed = has_block || seen->fault->kind == FAULT_CORRUPT ? -1 : (int64_t)page->count - 1;
}

bool page_write(const struct inquiry *inquiry, struct subject subject, const struct fault *fault,
                const char *path, GError **error)
{
    const struct heap_layout *layout = &inquiry->layout;
    g_autoptr(GString) story = g_string_new(NULL);
    view_cause(fault, story);
    g_autofree struct page_step *steps = g_new0(struct page_step, subject.trace->op_count);
    g_autoptr(GArray) stores = g_array_new(FALSE, FALSE, sizeof(struct page_store));
    struct heap_page page = {
        .title = text_format("%s, %d bit: %s", subject.plugin->name, subject.plugin->bits,
                             fault_name(fault)),
        .story = story->str,
        .trace = subject.trace,
        .steps = steps,
        .start = (int32_t)inquiry->first_bad_op,
        .lead_bytes = layout->header_back,
        .tag_bytes = layout->header_back + (layout->used_have_footers ? layout->footer_back : 0),
        .alignment = layout->header_back ? (uint64_t)subject.terms->edition.scoring.alignment : 1,
        .stores = stores,
        .suspects = fault->suspects};
    follow(inquiry, &page, steps, stores);
    return heap_page_write(&page, path, error);
}
