#include "worker/foreign.h"
#include "worker/fault.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* clang-format off */
#define FORBIDDEN(X)                                                                               \
    X(malloc) X(calloc) X(realloc) X(reallocarray) X(memalign) X(aligned_alloc) X(posix_memalign)  \
    X(valloc) X(pvalloc) X(sbrk) X(brk) X(mmap) X(mmap64) X(mremap)
/* clang-format on */

#define DEFINE_TRAP(name)                                                                          \
    static void trap_##name(void) { fault_raise(FAULT_FOREIGN_MEMORY, #name); }
FORBIDDEN(DEFINE_TRAP)

#define TRAP_ROW(name) {#name, trap_##name},
static const struct {
    const char *name;
    void (*trap)(void);
} traps[] = {FORBIDDEN(TRAP_ROW)};

#if UINTPTR_MAX > UINT32_MAX
#define RELOCATION_SYMBOL ELF64_R_SYM
enum { TABLE = DT_RELA, TABLE_BYTES = DT_RELASZ, ENTRY_BYTES = sizeof(Elf64_Rela) };
#else
#define RELOCATION_SYMBOL ELF32_R_SYM
enum { TABLE = DT_REL, TABLE_BYTES = DT_RELSZ, ENTRY_BYTES = sizeof(Elf32_Rel) };
#endif

static uintptr_t dynamic_value(const struct link_map *library, int tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has already relocated these addresses, except where the section is read-only. */
static const char *dynamic_pointer(const struct link_map *library, int tag)
{
    uintptr_t value = dynamic_value(library, tag);
    return (const char *)(value < library->l_addr ? value + library->l_addr : value);
}

static void redirect(uintptr_t slot, void (*trap)(void))
{
    uintptr_t page_bytes = (uintptr_t)getpagesize();
    if (mprotect((void *)(slot - slot % page_bytes), page_bytes, PROT_READ | PROT_WRITE) != 0)
        fault_give_up("cannot redirect the allocator's imports");
    memcpy((void *)slot, &trap, sizeof trap);
}

static void forbid_in_table(const struct link_map *library, int table_tag, int bytes_tag)
{
    const ElfW(Sym) *symbols = (const void *)dynamic_pointer(library, DT_SYMTAB);
    const char *names = dynamic_pointer(library, DT_STRTAB);
    const char *table = dynamic_pointer(library, table_tag);
    uintptr_t bytes = dynamic_value(library, bytes_tag);
    for (uintptr_t at = 0; at < bytes; at += ENTRY_BYTES) {
        const ElfW(Rel) *relocation = (const void *)(table + at);
        const ElfW(Sym) *symbol = &symbols[RELOCATION_SYMBOL(relocation->r_info)];
        for (size_t i = 0; i < sizeof traps / sizeof *traps; i++)
            if (symbol->st_shndx == SHN_UNDEF && !strcmp(names + symbol->st_name, traps[i].name))
                redirect(library->l_addr + relocation->r_offset, traps[i].trap);
    }
}

void foreign_forbid(const struct link_map *library)
{
    forbid_in_table(library, DT_JMPREL, DT_PLTRELSZ);
    forbid_in_table(library, TABLE, TABLE_BYTES);
}
