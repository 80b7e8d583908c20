#include "grade/platform.h"
#include "util/text.h"

#define EMAIL "[^@/ ]+@[-a-zA-Z0-9.]+\\.[a-zA-Z]+"
#define ANY_PARENT "[^/]*/"

enum shape { FILES = 1, FOLDERS = 2 };

/* Each pattern is for "parent/name". Its groups are named as the members of a label. */
static struct platform {
    enum shape shapes;
    const char *pattern;
    GRegex *regex;
} platforms[] = {
    /* Moodle: NAME_ID_assignsubmission_file_, a folder or with the file's name after it */
    {FILES | FOLDERS,
     ANY_PARENT "(?<key>(?<name>.+)_(?<id>\\d+))_assignsubmission_[a-z]+(?:_(?<file>.*))?", NULL},
    /* Blackboard: ASSIGNMENT_USER_attempt_TIME_FILE, and a receipt that ends in TIME.txt */
    {FILES,
     ANY_PARENT "(?<key>(?<assignment>.+)_(?<name>(?<id>[^_]+)))_attempt_"
                "(?<attempt>\\d{4}(?:-\\d\\d){5})(?:\\.txt|_(?<file>.+))",
     NULL},
    /* Autolab: EMAIL_VERSION_FILE; and on its server, a folder for each address */
    {FILES,
     ANY_PARENT "(?<key>(?<name>(?<id>" EMAIL ")))_(?<attempt>\\d+)_"
                "(?:(?:.*_)?autograde\\.txt|(?<file>.+))",
     NULL},
    {FOLDERS, ANY_PARENT "(?<key>(?<name>(?<id>" EMAIL ")))", NULL},
    /* Canvas: NAME_USER_ATTACHMENT_FILE, with LATE after a name that is in lower case */
    {FILES,
     ANY_PARENT "(?<late>LATE_)?(?<name>(?<key>anon_(?<id>[a-zA-Z0-9]{5})))_"
                "(?:(?<order>[1-9]\\d*)_(?<file>.+)|(?:text|link)\\.html)",
     NULL},
    {FILES,
     ANY_PARENT "(?<name>[-a-z0-9_\\x80-\\xff]+?)(?<late>_LATE|_late)?_(?<id>[1-9]\\d*)_"
                "(?:(?<order>[1-9]\\d*)_(?<file>.+)|(?:text|link)\\.html)",
     NULL},
    /* GitHub Classroom: ASSIGNMENT-submissions/ASSIGNMENT-USER */
    {FOLDERS, "(.+)-submissions/(?<key>(?<name>\\1-(?<id>.+)))", NULL},
};

static const char *group(const GMatchInfo *match, const char *name)
{
    const char *text = text_take(g_match_info_fetch_named(match, name));
    return text ? text : "";
}

static struct label label_of(const GMatchInfo *match, size_t platform, bool is_folder)
{
    const char *key = group(match, "key"), *name = group(match, "name"), *id = group(match, "id");
    return (struct label){.key = text_format("%zu/%s/%s", platform, *key ? key : name, id),
                          .name = name,
                          .id = id,
                          .assignment = group(match, "assignment"),
                          .file = is_folder ? "" : group(match, "file"),
                          .attempt = group(match, "attempt"),
                          .order = g_ascii_strtoull(group(match, "order"), NULL, 10),
                          .is_late = *group(match, "late")};
}

bool platform_label(const char *parent, const char *name, bool is_folder, struct label *label)
{
    const char *subject = text_format("%s/%s", parent, name);
    for (size_t i = 0; i < G_N_ELEMENTS(platforms); i++) {
        struct platform *platform = &platforms[i];
        if (!platform->regex)
            platform->regex = g_regex_new(text_format("^(?:%s)\\z", platform->pattern),
                                          G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (platform->shapes & (is_folder ? FOLDERS : FILES) &&
            g_regex_match(platform->regex, subject, 0, &match)) {
            *label = label_of(match, i, is_folder);
            return true;
        }
    }
    return false;
}
