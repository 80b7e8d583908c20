#include "plugin/object.h"
#include "util/error.h"
#include "util/list.h"
#include "util/shortage.h"
#include "util/text.h"
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

struct object {
    int fd;
    Elf *elf;
};

struct symbol_table {
    Elf *elf;
    Elf_Data *data; /* NULL if the file has no such table */
    size_t names;
    int next;
};

struct object *object_open(const char *path, GError **error)
{
    elf_version(EV_CURRENT);
    g_autoptr(Object) object = g_new0(struct object, 1);
    object->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (object->fd < 0) {
        int number = errno;
        shortage_exit_on(number, path);
        error_set(error, "%s: %s; check the path", path, g_strerror(number));
        return NULL;
    }
    object->elf = elf_begin(object->fd, ELF_C_READ, NULL);
    if (!object->elf || elf_kind(object->elf) != ELF_K_ELF) {
        error_set(error, "%s is not an allocator; name a .c file, a lab folder or a .so", path);
        return NULL;
    }
    return g_steal_pointer(&object);
}

void object_close(struct object *object)
{
    if (object) {
        elf_end(object->elf);
        close(object->fd);
    }
    g_free(object);
}

int object_bits(const struct object *object)
{
    return gelf_getclass(object->elf) == ELFCLASS32 ? 32 : 64;
}

static struct symbol_table find_table(const struct object *object, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return (struct symbol_table){object->elf, elf_getdata(section, NULL), header.sh_link,
                                         0};
    return (struct symbol_table){0};
}

/* Returns the next symbol's name, or NULL at the end. */
static const char *next_symbol(struct symbol_table *table, GElf_Sym *symbol)
{
    if (!table->data || !gelf_getsym(table->data, table->next++, symbol))
        return NULL;
    const char *name = elf_strptr(table->elf, table->names, symbol->st_name);
    return name ? name : "";
}

GPtrArray *object_dynamic_names(const struct object *object, bool exported)
{
    GPtrArray *names = g_ptr_array_new();
    struct symbol_table table = find_table(object, SHT_DYNSYM);
    GElf_Sym symbol;
    for (const char *name; (name = next_symbol(&table, &symbol));)
        if ((symbol.st_shndx != SHN_UNDEF) == exported)
            list_add(names, text_copy(name));
    return names;
}

GPtrArray *object_needed(const struct object *object)
{
    GPtrArray *names = g_ptr_array_new();
    struct symbol_table table = find_table(object, SHT_DYNAMIC);
    GElf_Dyn entry;
    while (table.data && gelf_getdyn(table.data, table.next++, &entry))
        if (entry.d_tag == DT_NEEDED)
            list_add(names, text_copy(elf_strptr(table.elf, table.names, entry.d_un.d_val)));
    return names;
}

static bool table_defines(struct symbol_table table, const char *name)
{
    GElf_Sym symbol;
    for (const char *found; (found = next_symbol(&table, &symbol));)
        if (symbol.st_shndx != SHN_UNDEF && strcmp(found, name) == 0)
            return true;
    return false;
}

bool object_defines(const struct object *object, const char *name)
{
    return table_defines(find_table(object, SHT_DYNSYM), name) ||
           table_defines(find_table(object, SHT_SYMTAB), name);
}

bool object_mentions(const struct object *object, const char *text)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(object->fd, FALSE, NULL);
    return file && memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), text,
                          strlen(text));
}

static bool is_writable(Elf *elf, const GElf_Sym *symbol)
{
    GElf_Shdr header;
    size_t names = 0;
    if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) || elf_getshdrstrndx(elf, &names))
        return false;
    /* Constant tables of pointers are writable only until the loader has filled them in. */
    const char *section = elf_strptr(elf, names, header.sh_name);
    return header.sh_flags & SHF_WRITE && g_strcmp0(section, ".data.rel.ro") != 0;
}

int64_t object_static_bytes(const struct object *object)
{
    struct symbol_table table = find_table(object, SHT_SYMTAB);
    uint64_t bytes = 0;
    bool in_startup_file = false;
    GElf_Sym symbol;
    for (const char *name; (name = next_symbol(&table, &symbol));) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FILE || GELF_ST_BIND(symbol.st_info) != STB_LOCAL)
            in_startup_file = type == STT_FILE && g_str_has_prefix(name, "crt");
        if ((type == STT_OBJECT || type == STT_TLS) && !in_startup_file &&
            strcmp(name, "team") != 0 && is_writable(object->elf, &symbol))
            bytes += symbol.st_size;
    }
    return table.data ? (int64_t)bytes : -1;
}

const void *object_constant(const struct object *object, const char *name, size_t *bytes)
{
    struct symbol_table table = find_table(object, SHT_SYMTAB);
    GElf_Sym symbol;
    for (const char *found; (found = next_symbol(&table, &symbol));) {
        if (strcmp(found, name) != 0)
            continue;
        Elf_Data *data = elf_getdata(elf_getscn(object->elf, symbol.st_shndx), NULL);
        if (!data || !data->d_buf || symbol.st_value + symbol.st_size > data->d_size)
            return NULL;
        *bytes = symbol.st_size;
        return (const char *)data->d_buf + symbol.st_value;
    }
    return NULL;
}

/* What a function returns or a parameter holds, through typedefs and qualifiers. */
static enum return_type classify(Dwarf_Die *owner)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word encoding = 0;
    if (!dwarf_formref_die(dwarf_attr_integrate(owner, DW_AT_type, &attribute), &type))
        return RETURNS_VOID;
    if (dwarf_peel_type(&type, &type) != 0 ||
        dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0)
        return RETURNS_UNKNOWN;
    if (encoding == DW_ATE_boolean || dwarf_bytesize(&type) == 1)
        return RETURNS_BOOL;
    return encoding == DW_ATE_signed || encoding == DW_ATE_unsigned ? RETURNS_INT : RETURNS_UNKNOWN;
}

struct search {
    const char *name;
    enum return_type found;
};

static int consider_function(Dwarf_Die *function, void *context)
{
    struct search *search = context;
    if (g_strcmp0(dwarf_diename(function), search->name) != 0)
        return DWARF_CB_OK;
    search->found = classify(function);
    Dwarf_Die child;
    int parameters = 0;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            (++parameters > 1 || classify(&child) == RETURNS_UNKNOWN))
            search->found = RETURNS_UNKNOWN;
    return DWARF_CB_ABORT;
}

enum return_type object_return_type(const struct object *object, const char *function)
{
    struct search search = {.name = function};
    Dwarf *dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL);)
        dwarf_getfuncs(&unit, consider_function, &search, 0);
    dwarf_end(dwarf);
    return search.found;
}

const char *object_producer(const struct object *object)
{
    Dwarf *dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
    Dwarf_CU *first = NULL;
    Dwarf_Die unit;
    Dwarf_Attribute attribute;
    const char *producer =
        dwarf && !dwarf_get_units(dwarf, NULL, &first, NULL, NULL, &unit, NULL)
            ? text_copy(dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)))
            : NULL;
    dwarf_end(dwarf);
    return producer;
}
