#include "util/text.h"
#include <inttypes.h>
#include <string.h>

static GPtrArray *lent_texts(void)
{
    static GPrivate texts = G_PRIVATE_INIT((GDestroyNotify)g_ptr_array_unref);
    if (!g_private_get(&texts))
        g_private_set(&texts, g_ptr_array_new_with_free_func(g_free));
    return g_private_get(&texts);
}

TextScope text_scope_open(void) { return (TextScope){lent_texts()->len}; }
void text_scope_close(TextScope *scope)
{
    g_ptr_array_set_size(lent_texts(), (gint)scope->first_text);
}

const char *text_take(char *owned)
{
    g_ptr_array_add(lent_texts(), owned);
    return owned;
}

const char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text_take(text);
}

static const char *clean(const char *bytes, bool keep_layout)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    GString *text = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool is_kept = !g_unichar_iscntrl(c) || (keep_layout && (c == '\n' || c == '\t'));
        g_string_append_unichar(text, is_kept ? c : 0xfffd);
    }
    return text_take(g_string_free(text, FALSE));
}

const char *text_name(const char *bytes) { return clean(bytes, false); }
const char *text_lines(const char *bytes) { return clean(bytes, true); }

const char *text_escaped(const char *bytes)
{
    return text_name(
        text_take(g_uri_escape_string(bytes, " !\"#$%&'()*+,/:;<=>?@[\\]^`{|}", TRUE)));
}

const char *text_shell_word(const char *bytes)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+./:,@";
    if (*bytes && !bytes[strspn(bytes, plain)])
        return text_copy(bytes);
    if (strcmp(text_name(bytes), bytes) == 0)
        return text_take(g_shell_quote(bytes));
    GString *word = g_string_new("$'");
    for (const char *at = bytes; *at; at++)
        g_string_append_printf(word, strchr(plain, *at) ? "%c" : "\\%03o", (unsigned char)*at);
    return text_take(g_string_free(g_string_append_c(word, '\''), FALSE));
}

const char *text_count(uint64_t count)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%" PRIu64, count);
    for (gssize at = (gssize)text->len - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    return text_take(g_string_free(text, FALSE));
}

const char *text_counted(uint64_t count, const char *noun)
{
    return text_format("%s %s%s", text_count(count), noun, count == 1 ? "" : "s");
}

const char *text_size(uint64_t bytes)
{
    static const char units[] = "KMGTPE";
    if (bytes < 1024)
        return text_format("%" PRIu64 " byte%s", bytes, bytes == 1 ? "" : "s");
    unsigned power = (63 - (unsigned)__builtin_clzll(bytes)) / 10;
    uint64_t unit = UINT64_C(1) << 10 * power;
    return text_format("%.*f %ciB", bytes % unit != 0, (double)bytes / (double)unit,
                       units[power - 1]);
}

bool text_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    g_auto(GStrv) parts =
        g_regex_split_simple("^([0-9]{1,18}) ?(?:([KMGT])i?)?B?$", text, G_REGEX_CASELESS, 0);
    if (g_strv_length(parts) < 3)
        return false;
    long power = *parts[2] ? strchr(units, g_ascii_toupper(*parts[2])) - units + 1 : 0;
    return g_uint64_checked_mul(bytes, g_ascii_strtoull(parts[1], NULL, 10),
                                UINT64_C(1) << 10 * power) &&
           *bytes <= INT64_MAX;
}

const char *text_distinct(GHashTable *taken, const char *name)
{
    const char *candidate = text_intern(name);
    for (int copy = 2; !g_hash_table_add(taken, (void *)candidate); copy++)
        candidate = text_intern(text_format("%s#%d", name, copy));
    return candidate;
}

const char *text_join(const GPtrArray *list, const char *separator)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < list->len; i++)
        g_string_append(g_string_append(text, i ? separator : ""), list->pdata[i]);
    return text_take(g_string_free(text, FALSE));
}

GPtrArray *text_split_lines(const char *text)
{
    g_autofree char **lines = g_strsplit(text ? text : "", "\n", -1);
    GPtrArray *list = g_ptr_array_new();
    for (char **line = lines; *line; line++)
        g_ptr_array_add(list, (void *)text_take(*line));
    return list;
}

/* The fewest letters to add, drop or change, whatever their case. */
static unsigned distance(const char *one, const char *other)
{
    size_t length = strlen(other);
    g_autofree unsigned *row = g_new(unsigned, length + 1);
    for (size_t j = 0; j <= length; j++)
        row[j] = (unsigned)j;
    for (; *one; one++) {
        unsigned corner = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            unsigned changed = corner + (g_ascii_tolower(*one) != g_ascii_tolower(other[j - 1]));
            corner = row[j];
            row[j] = MIN(changed, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

static int nearer_first(const void *a, const void *b, void *name)
{
    return (int)distance(*(const char *const *)a, name) -
           (int)distance(*(const char *const *)b, name);
}

const char *text_nearest(const GPtrArray *names, const char *name)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)names, NULL, NULL);
    g_ptr_array_sort_with_data(sorted, nearer_first, (void *)name);
    g_ptr_array_set_size(sorted, (int)MIN(sorted->len, 3));
    return text_join(sorted, ", ");
}
