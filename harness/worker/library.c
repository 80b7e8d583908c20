#include "worker/library.h"
#include "worker/fault.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static void *library;
static struct link_map *library_map;

static int note_code(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    if (object->dlpi_addr != library_map->l_addr)
        return 0;
    uintptr_t end = 0;
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_LOAD)
            end = object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
    mailbox->library_start = object->dlpi_addr;
    mailbox->library_end = object->dlpi_addr + end;
    fault_set_code(object->dlpi_addr, object->dlpi_addr, object->dlpi_addr + end);
    return 1;
}

static const struct link_map *adopt(void)
{
    dl_iterate_phdr(note_code, NULL);
    strncpy(mailbox->served_by, library_map->l_name, PATH_BYTES - 1);
    return library_map;
}

const struct link_map *library_open(void)
{
    library = dlopen(job.path, RTLD_NOW);
    if (!library || dlinfo(library, RTLD_DI_LINKMAP, &library_map) != 0)
        fault_raise(FAULT_BUILD, dlerror());
    return adopt();
}

static bool is_jobs_file(const char *path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(job.path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

void library_open_provider(const char *name)
{
    Dl_info info;
    library = RTLD_DEFAULT;
    if (dladdr1(dlsym(library, name), &info, (void **)&library_map, RTLD_DL_LINKMAP) &&
        is_jobs_file(library_map->l_name))
        adopt();
    else
        library_open();
}

void library_close(void) { dlclose(library); }

/* dlsym also searches a library's dependencies, and would quietly hand out glibc's malloc. */
void *library_find(const char *name)
{
    void *symbol = dlsym(library, name);
    Dl_info info;
    struct link_map *owner = NULL;
    if (!symbol || !dladdr1(symbol, &info, (void **)&owner, RTLD_DL_LINKMAP))
        return NULL;
    return owner == library_map ? symbol : NULL;
}

void *library_require(const char *name)
{
    void *symbol = library_find(name);
    if (!symbol) {
        snprintf(mailbox->fault.text, TEXT_BYTES, "it does not define %s", name);
        fault_raise(FAULT_BUILD, NULL);
    }
    return symbol;
}
