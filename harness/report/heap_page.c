/* The requests are a base64 string of numbers, 7 bits to a byte, low bits first. Signed ones are
 * zigzagged. Each request has:
 *
 *   its kind, plus 8 if the heap grew, plus 16 times its slot less the last one's (signed)
 *   how much the heap grew, if it did
 *   for a new block: its id less the last new one's (signed)
 *   unless it is a free: its size, and its offset less the end of the last such block (signed)
 */
#include "report/heap_page.h"
#include "model/fault.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"

#define TITLE "The heap, step by step"
const struct output_kind heap_page_file = {"a heap page", "<!DOCTYPE html>.*<title>" TITLE "<"};

static void add_number(GString *bytes, uint64_t number)
{
    for (; number >= 128; number >>= 7)
        g_string_append_c(bytes, (char)(number | 128));
    g_string_append_c(bytes, (char)number);
}

static uint64_t zigzag(uint64_t value, uint64_t last)
{
    return value >= last ? 2 * (value - last) : 2 * (last - value) - 1;
}

static json_t *encode_requests(const struct heap_page *page)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    g_autofree bool *is_held = g_new0(bool, page->trace->slot_count);
    uint64_t slot = 0, id = 0, end = 0, heap = page->first_heap_bytes;
    for (uint32_t i = 0; i < page->count; i++) {
        const struct op *op = &page->trace->ops[i];
        struct page_step step = page->steps[i];
        bool grew = step.heap_bytes > heap;
        add_number(bytes, op->kind + 8u * grew + 16 * zigzag(op->slot, slot));
        slot = op->slot;
        if (grew)
            add_number(bytes, step.heap_bytes - heap);
        heap = MAX(heap, step.heap_bytes);
        if (!is_held[slot]) {
            uint64_t next = op->kind == OP_FREE_NULL ? id : trace_request(page->trace, i).id;
            add_number(bytes, zigzag(next, id));
            id = next;
        }
        is_held[slot] = op->size > 0;
        if (op->kind == OP_FREE || op->kind == OP_FREE_NULL)
            continue;
        add_number(bytes, op->size);
        add_number(bytes, zigzag(step.offset, end));
        end = step.offset + op->size;
    }
    return json_string(text_take(g_base64_encode((const guchar *)bytes->str, bytes->len)));
}

static json_t *file_of(const struct page_store *store)
{
    json_t *lines = json_array();
    for (char **line = store->lines; *line; line++)
        json_array_append_new(lines, json_string(text_lines(g_strchomp((char *)text_copy(*line)))));
    return json_pack("{ss so}", "name", store->file, "lines", lines);
}

static void add_stores(json_t *data, const GArray *all)
{
    json_t *stores = json_array(), *files = json_array();
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; all && i < all->len; i++) {
        const struct page_store *store = &g_array_index(all, struct page_store, i);
        guint file = known->len;
        if (store->file && !g_ptr_array_find(known, store->lines, &file)) {
            list_add(known, store->lines);
            json_array_append_new(files, file_of(store));
        }
        json_array_append_new(
            stores, json_pack("{sI sI sI si si}", "op", (json_int_t)store->op, "offset",
                              (json_int_t)store->offset, "value", (json_int_t)store->value, "file",
                              store->file ? (int)file : -1, "line", (int)store->line));
    }
    json_object_set_new(data, "stores", stores);
    json_object_set_new(data, "files", files);
}

/* With no < in it, nothing in the data can end its element. */
static void add_data(const struct heap_page *page, GString *out)
{
    json_t *suspects = json_array();
    for (guint i = 0; page->suspects && i < page->suspects->len; i++)
        json_array_append_new(suspects,
                              json_string(((struct suspect *)page->suspects->pdata[i])->source));
    json_auto_t *data = json_pack("{ss ss so}", "title", text_name(page->title), "story",
                                  text_lines(page->story), "suspects", suspects);
    const struct {
        const char *key;
        int64_t value;
    } numbers[] = {{"count", page->count},
                   {"slots", page->trace->slot_count},
                   {"start", page->start},
                   {"failed", page->failed},
                   {"first_heap", (int64_t)page->first_heap_bytes},
                   {"lead", (int64_t)page->lead_bytes},
                   {"tags", (int64_t)page->tag_bytes},
                   {"alignment", (int64_t)page->alignment},
                   {"least", (int64_t)page->least_bytes}};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        json_object_set_new(data, numbers[i].key, json_integer(numbers[i].value));
    add_stores(data, page->stores);
    json_object_set_new(data, "requests", encode_requests(page));
    g_autoptr(GString) text = g_string_new(text_take(json_dumps(data, JSON_COMPACT)));
    g_string_replace(text, "<", "\\u003c", 0);
    g_string_append_printf(out, "<script id=\"data\" type=\"application/json\">%s</script>\n",
                           text->str);
}

static bool add_part(GString *out, const char *open, const char *name, const char *close,
                     GError **error)
{
    const char *path = path_in_share(path_join("viewer", name));
    g_autoptr(GString) text = file_read(path);
    if (text)
        g_string_append_printf(out, "%s\n%s%s\n", open, text->str, close);
    return text || fail(error, "%s is missing; install bench again", path);
}

bool heap_page_write(const struct heap_page *page, const char *path, GError **error)
{
    TEXT_SCOPE;
    g_autoptr(GString) out = g_string_new(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>" TITLE "</title>\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    if (!add_part(out, "<style>", "heap.css", "</style>", error) ||
        !add_part(out, "<body>", "heap.html", "", error))
        return false;
    add_data(page, out);
    return add_part(out, "<script>", "heap.js", "</script>", error) &&
           output_write(path, &heap_page_file, out, error);
}
