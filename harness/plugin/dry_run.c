#include "plugin/dry_run.h"
#include "plugin/compile.h"
#include "plugin/layout.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include "util/sandbox.h"
#include "util/tool.h"
#include <string.h>

enum { MAKE_SECONDS = 10, MAX_UNITS = 1000 };
#define REMEDY "state its flags in a " COURSE_FILE " beside it, as in: flags = -O2 -m32"

/* One source, as one command compiles it. */
struct unit {
    const char *source, *object;
    struct flags flags;
    bool is_in_driver;
};

struct plan {
    const char *home;
    GPtrArray *folders; /* make's own, as it enters them */
    GPtrArray *units;
    const char *driver; /* the program that the marked units are linked into */
};

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const char *resolve(const char *name, const char *folder)
{
    return text_take(g_canonicalize_filename(name, folder));
}

static bool is_drivers_main(const struct unit *unit)
{
    return g_str_equal(path_base(unit->source), "mdriver.c");
}

static struct unit *latest_unit(const struct plan *plan, const char *object)
{
    for (guint i = plan->units->len; i-- > 0;)
        if (g_str_equal(((struct unit *)plan->units->pdata[i])->object, object))
            return plan->units->pdata[i];
    return NULL;
}

/* The driver is the program called mdriver, or else the first that has mdriver.c in it. */
static void take_link(struct plan *plan, const GPtrArray *inputs, const char *program)
{
    bool has_main = false;
    list_each (const struct unit, unit, inputs)
        has_main |= is_drivers_main(unit);
    if (!has_main || (plan->driver &&
                      (g_str_equal(plan->driver, "mdriver") || !g_str_equal(program, "mdriver"))))
        return;
    plan->driver = program;
    list_each (struct unit, unit, plan->units)
        unit->is_in_driver = g_ptr_array_find((GPtrArray *)inputs, unit, NULL);
}

static void take_compiler(struct plan *plan, const char *const *words, const char *folder)
{
    const char *output = NULL, *other = NULL;
    for (const char *const *word = words; *word; word++)
        if (g_str_has_prefix(*word, "-o"))
            output = (*word)[2] ? *word + 2 : word[1];
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    for (const char *const *word = words; *word && plan->units->len < MAX_UNITS; word++) {
        if (g_str_has_suffix(*word, ".o") && *word != output)
            list_add(inputs, latest_unit(plan, resolve(*word, folder)));
        if (**word == '-' || !g_str_has_suffix(*word, ".c"))
            continue;
        const char *base = path_base(*word);
        struct unit unit = {
            resolve(*word, folder),
            resolve(output ? output : text_format("%.*so", (int)strlen(base) - 1, base), folder),
            flags_take(words, folder, plan->home, &other), false};
        list_add(plan->units, g_memdup2(&unit, sizeof unit));
        list_add(inputs, plan->units->pdata[plan->units->len - 1]);
    }
    if (!g_strv_contains(words, "-c"))
        take_link(plan, inputs, output ? path_base(output) : "a.out");
}

/* Returns the folder that the next command of the line runs in. */
static const char *take_command(struct plan *plan, GPtrArray *command, const char *folder)
{
    g_ptr_array_add(command, NULL);
    const char *const *words = (const char *const *)command->pdata;
    while (*words && matches("^\\w+=|(^|/)(ccache|distcc|env|exec|time)$", *words))
        words++;
    if (*words && words[1] && g_str_equal(*words, "cd"))
        folder = resolve(words[1], folder);
    else if (*words && matches("(^|[-/])(g?cc|clang|c99)(-?[0-9.]+)?$", *words) &&
             !g_strv_contains(words, "-E") && !g_strv_contains(words, "-MM") &&
             !g_strv_contains(words, "-M"))
        take_compiler(plan, words + 1, folder);
    g_ptr_array_set_size(command, 0);
    return folder;
}

static void take_line(struct plan *plan, const char *line)
{
    GPtrArray *folders = plan->folders;
    g_auto(GStrv) news = g_regex_split_simple("^make\\S*: (Entering|Leaving) directory .(.*)'$",
                                              line, G_REGEX_RAW, 0);
    if (g_strv_length(news) > 2) {
        if (*news[1] == 'E')
            list_add(folders, text_copy(news[2]));
        else if (folders->len > 1)
            g_ptr_array_set_size(folders, (int)folders->len - 1);
        return;
    }
    char **parsed = NULL;
    if (!g_shell_parse_argv(line, NULL, &parsed, NULL))
        return;
    g_auto(GStrv) words = parsed;
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    const char *folder = folders->pdata[folders->len - 1];
    for (char **word = words; *word; word++) {
        bool is_operator = matches("^(&&|\\|\\|?|;)$", *word), ends = g_str_has_suffix(*word, ";");
        if (!is_operator)
            list_add(command, text_format("%.*s", (int)strlen(*word) - ends, *word));
        if (is_operator || ends || !word[1])
            folder = take_command(plan, command, folder);
    }
}

/* A Makefile that looks above its own folder is shown that too. */
static const char *folder_to_show(const char *home)
{
    g_autoptr(GString) text = file_read(layout_makefile(home));
    bool looks_up = text && strstr(text->str, "../") && !g_str_equal(path_folder(home), "/");
    return looks_up ? path_folder(home) : home;
}

/* With -k, a file that is missing costs only what depends on it. A teacher's lab may have no mm.c.
 */
static bool ask(struct plan *plan, const char *const *goal, struct tool_run *run, GError **error)
{
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    const char *home = plan->home;
    sandbox_wrap(argv,
                 (struct sandbox){SANDBOX_SCRIPT, TRUST_CONFINED,
                                  (const char *[]){folder_to_show(home), NULL}, .folder = home});
    list_add(argv, "make", "--dry-run", "--always-make", "--keep-going",
             layout_find(home, "mm.c") ? NULL : "--assume-old=mm.c");
    list_add_all(argv, (const void *const *)goal);
    if (!tool_run_for(MAKE_SECONDS, argv, home, run, error))
        return false;
    if (run->timed_out)
        return fail(error, "make did not finish its dry run of %s in %d s; " REMEDY,
                    layout_makefile(home), MAKE_SECONDS);
    g_string_replace(run->out, "\\\n", " ", 0);
    g_autoptr(GPtrArray) lines = text_split_lines(g_strdelimit(run->out->str, "\r", ' '));
    g_ptr_array_set_size(plan->folders, 1);
    list_each (const char, line, lines)
        take_line(plan, line);
    return true;
}

static bool is_allocator(const struct unit *unit)
{
    return g_str_equal(path_base(unit->source), "mm.c") || layout_defines(unit->source, "mm_init");
}

/* The driver's own unit of that kind, or else the first. */
static const struct unit *find_unit(const struct plan *plan, bool (*is_wanted)(const struct unit *))
{
    const struct unit *found = NULL;
    list_each (const struct unit, unit, plan->units)
        if ((!found || (unit->is_in_driver && !found->is_in_driver)) && is_wanted(unit))
            found = unit;
    return found;
}

static const char *find_helpers(const struct plan *plan)
{
    g_autoptr(GPtrArray) helpers = g_ptr_array_new();
    list_each (const struct unit, unit, plan->units)
        if ((unit->is_in_driver || !plan->driver) && !compile_is_drivers(path_base(unit->source)) &&
            !list_has(helpers, unit->source) && path_is_file(unit->source) && !is_allocator(unit) &&
            !layout_defines(unit->source, "main"))
            list_add(helpers, unit->source);
    return text_intern(text_join(helpers, "\n"));
}

static bool take_recipe(const struct plan *plan, struct recipe *recipe)
{
    const struct unit *allocator = find_unit(plan, is_allocator),
                      *driver = find_unit(plan, is_drivers_main);
    if (allocator || driver)
        *recipe = (struct recipe){
            (allocator ? allocator : driver)->flags, (driver ? driver : allocator)->flags,
            allocator && path_is_file(allocator->source) ? text_intern(allocator->source) : NULL,
            find_helpers(plan)};
    return allocator || driver;
}

bool dry_run(const char *home, struct recipe *recipe, GError **error)
{
    /* What plain `make` builds; the driver by name; and what a built-in rule would do. */
    static const char *const goals[][3] = {
        {NULL},
        {"mdriver"},
        {"--eval=flags.bench: ; $(CC) $(CFLAGS) $(CPPFLAGS) -c mm.c", "flags.bench"}};
    g_autoptr(GError) reason = NULL;
    if (!tool_require("make", "make", &reason) || !sandbox_require(&reason))
        return fail(error, "%s cannot be read safely: %s, or " REMEDY, layout_makefile(home),
                    reason->message);
    g_autoptr(GPtrArray) folders = g_ptr_array_new(),
                         units = g_ptr_array_new_with_free_func(g_free);
    struct plan plan = {home, folders, units, NULL};
    list_add(folders, home);
    g_auto(ToolRun) run = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(goals); i++) {
        if (!ask(&plan, goals[i], &run, error))
            return false;
        if (take_recipe(&plan, recipe))
            return true;
    }
    return fail(
        error, "make does not say how %s builds (%s); mend it, or " REMEDY, layout_makefile(home),
        text_name(text_format("%.300s", g_strdelimit(g_strchomp(run.err->str), "\n", ' '))));
}
