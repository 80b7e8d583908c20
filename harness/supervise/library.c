#include "supervise/library.h"
#include "supervise/child.h"
#include "util/files.h"

/* NULL if it does not load. Only the child's mailbox may be used. */
static struct child *load(const struct plugin *plugin)
{
    const struct terms terms = terms_default();
    g_autoptr(Trace) nothing = trace_builder_finish(trace_builder_new());
    nothing->name = "an empty trace";
    struct subject subject = subject_of(plugin, nothing, &terms);
    struct job job = job_for(subject);
    g_autoptr(Child) child = child_start(subject, &job, time_limits_of(&terms));
    return child_run(child, COMMAND_DESCRIBE) ? g_steal_pointer(&child) : NULL;
}

const char *library_find(const struct catalog_item *item, int bits)
{
    g_autoptr(Plugin) plugin = plugin_from_catalog(item, NULL, bits, NULL);
    g_auto(GStrv) sonames = g_strsplit(item->soname, " ", -1);
    for (char **soname = sonames; plugin && *soname; soname++) {
        plugin->library = plugin->preload = *soname;
        g_autoptr(Child) child = load(plugin);
        if (child)
            return text_intern(path_absolute(mailbox_text(child->mailbox->served_by)));
    }
    return NULL;
}

bool library_team(const struct plugin *plugin, const char *team[TEAM_FIELDS])
{
    g_autoptr(Child) child = plugin->library ? load(plugin) : NULL;
    if (!child || !child->mailbox->has_team)
        return false;
    for (int i = 0; i < TEAM_FIELDS; i++)
        team[i] = mailbox_text(child->mailbox->team[i]);
    return true;
}
