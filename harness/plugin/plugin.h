/* plugin.h - turns a name, an mm.c, a lab folder or a .so into something a worker can load. */
#pragma once
#include "plugin/catalog.h"
#include "plugin/lab.h"
#include "worker/protocol.h"

enum origin { ORIGIN_BUNDLED, ORIGIN_SYSTEM, ORIGIN_SOURCE, ORIGIN_LIBRARY };

enum { BUNDLED_ALIGNMENT = 8 };

/* Plain data: copy it freely, and release it with g_free. */
struct plugin {
    const char *argument; /* as the user named it */
    const char *name, *family;
    enum origin origin;
    const struct catalog_item *item; /* bundled and system ones */
    const char *path;                /* the others: the source or library, absolute */
    const char *source;              /* what is compiled: `path`, or a copy of it */
    struct lab lab;
    int bits;
    bool is_confined; /* it is built, run and read only in a sandbox */

    /* Set by plugin_build; a system allocator's library is for the caller to find. */
    const char *library; /* NULL if it did not compile ... */
    const char *build_error;
    const char *build;
    const char *preload; /* for LD_PRELOAD, since some mallocs cannot be dlopened; or NULL */
    enum interface interface;
    bool init_returns_bool, sbrk_takes_int, has_calloc, has_memalign;
    enum checker checker;
    const char *checker_name;
    int64_t static_bytes;
};

/* Finds out what `argument` names, and reads its lab folder. The user's own file or folder wins
 * over an allocator of ours. `bits` is 0 unless the user chose. */
struct plugin *plugin_new(const char *argument, int bits, GError **error);

struct plugin *plugin_from_catalog(const struct catalog_item *item, int bits, GError **error);

/* The variables of our environment that a built allocator reads, as "KEY=VALUE". */
GPtrArray *plugin_settings(const struct plugin *plugin);

/* For all but a system allocator: compiles a source, and inspects the library. `edition` gives the
 * interface where nothing else does. A source that does not compile is no error: it sets
 * `build_error`. With that set already, nothing is done. */
bool plugin_build(struct plugin *plugin, const struct edition *edition, GError **error);

const char *plugin_origin_name(const struct plugin *plugin);

/* The function that serves a kind of request, such as "mm_realloc". */
const char *plugin_function(const struct plugin *plugin, enum op_kind kind);
