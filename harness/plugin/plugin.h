/* plugin.h - what a spec names: one of ours, an mm.c, a lab folder or a .so. */
#pragma once
#include "plugin/catalog.h"
#include "plugin/interface.h"
#include "plugin/lab.h"
#include "plugin/spec.h"
#include "util/sandbox.h"

/* A bundled allocator has a build for each. */
enum { LAB_ALIGNMENT = 8, PROGRAM_ALIGNMENT = 16 };

#define ALIGNED_FLAG "-DMM_ALIGN=16"

/* Names and paths are interned. */
struct plugin {
    struct spec spec; /* with the variables of our own environment that the allocator reads */
    const char *name, *family;
    enum origin origin;
    const struct interface *interface;
    const struct catalog_item *item;  /* bundled and system ones */
    const char *path;                 /* the others: the source or library, absolute */
    const char *source;               /* what is compiled: `path`, or a copy of it */
    const char *mirror, *macro_flags; /* if it has constants set: see mirror.h */
    struct lab lab;
    const char *own_traces; /* a folder of them that goes with a source; or NULL */
    int bits;
    enum trust trust;

    /* Set when it is built. */
    const char *library; /* NULL if it cannot be used ... */
    char *build_error;   /* ... for this reason */
    const char *build;
    int alignment;       /* of a bundled one */
    const char *preload; /* for LD_PRELOAD, since some mallocs cannot be dlopened; or NULL */
    bool init_returns_bool, sbrk_takes_int, has_calloc, has_memalign;
    enum checker checker;
    const char *checker_name;
    int64_t static_bytes;
};

/* Finds out what a spec names, and reads its lab folder. The user's own file or folder wins over an
 * allocator of ours. */
struct plugin *plugin_new(const char *text, struct lab_options options, GError **error);

/* Appends `text`; or, for a folder with several allocators and no mm.c, a spec for each. */
bool plugin_spread(const char *text, struct lab_options options, GPtrArray *texts, GError **error);

/* These two look for no other. `settings` is a list of "KEY=VALUE", or NULL. */
struct plugin *plugin_from_catalog(const struct catalog_item *item, const GPtrArray *settings,
                                   int bits, GError **error);
struct plugin *plugin_from_path(const char *path, const GPtrArray *settings,
                                struct lab_options options, GError **error);

/* A source that is to be built under `lab`, whatever lies beside it. */
struct plugin *plugin_from_source(const char *name, const char *path, const struct lab *lab,
                                  int bits);

struct plugin *plugin_copy(const struct plugin *plugin);
void plugin_free(struct plugin *plugin);
typedef struct plugin Plugin;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Plugin, plugin_free)

/* What its source is compiled with: flags as in flags.h, or NULL; and lent folders of headers. */
const char *plugin_flags(const struct plugin *plugin);
GPtrArray *plugin_header_folders(const struct plugin *plugin);

/* The settings that go into its environment. A source's are constants, so it has none. */
const GPtrArray *plugin_variables(const struct plugin *plugin);

/* Takes an environment as g_get_environ gives one, and returns it with those in it. */
char **plugin_environment(const struct plugin *plugin, char **environment);

/* Makes it one that cannot be used, and is a `build` fault on every trace. */
void plugin_refuse(struct plugin *plugin, const char *reason);

/* Sets what a report says of it before anything is measured. */
struct entry *plugin_describe(const struct plugin *plugin);

/* The function that serves a kind of request, such as "mm_realloc". */
const char *plugin_function(const struct plugin *plugin, enum op_kind kind);

/* A line to paste should outlast an upgrade, so it names the library's link and not its release. */
const char *plugin_lasting_name(const struct plugin *plugin, const char *library);
