#include "plugin/lab.h"
#include "plugin/course.h"
#include "plugin/driver.h"
#include "plugin/dry_run.h"
#include "plugin/layout.h"
#include "plugin/probe.h"
#include "plugin/reference.h"
#include "util/error.h"
#include "util/files.h"
#include "util/list.h"
#include <math.h>
#include <string.h>
#include <unistd.h>

#define UNLOCK "; to choose a formula, pass --scoring, or name an edition in a " COURSE_FILE

/* All that has been read of one folder. */
struct evidence {
    const char *home;
    const char *driver; /* its text; or NULL */
    struct course course;
    struct recipe recipe;
    const struct object *probe;
};

bool lab_require_word_size(int bits, GError **error)
{
    return path_is_file(path_in_lib(text_format("worker%d", bits))) ||
           fail(error,
                "there is no %d-bit worker here; on x86-64, install the package gcc-multilib "
                "and build bench again, or pass --bits 64",
                bits);
}

static GPtrArray *header_folders(const char *home, const char *flags)
{
    GPtrArray *folders = layout_places(home);
    flags_add_folders(flags, home, folders);
    return folders;
}

GPtrArray *lab_header_folders(const struct lab *lab)
{
    return lab->folder ? header_folders(lab->folder, lab->flags) : g_ptr_array_new();
}

/* Any project may have a config.h, and its Makefile is then none of our business. */
static bool has_labs_config(const char *home)
{
    const char *path = layout_find(home, "config.h");
    g_autoptr(GString) text = path ? file_read(path) : NULL;
    return text && g_regex_match_simple(
                       "TRACEFILES|UTIL_WEIGHT|MAX_(SPEED|DENSE_HEAP|HEAP_SIZE)|#\\s*include\\s*\"",
                       text->str, G_REGEX_RAW, 0);
}

static bool find_recipe(struct evidence *evidence, GError **error)
{
    struct flags flags = evidence->course.flags;
    if (!flags.words && layout_makefile(evidence->home))
        return dry_run(evidence->home, &evidence->recipe, error);
    flags.bits = flags.words ? flags.bits : 64;
    evidence->recipe = (struct recipe){flags, flags, NULL, ""};
    return true;
}

static struct object *read_headers(const struct evidence *evidence, int bits, GError **error)
{
    const char *flags = evidence->recipe.driver.words;
    g_autoptr(GPtrArray) folders = header_folders(evidence->home, flags);
    return probe_compile(
        (struct compilation){
            .headers = evidence->home, .folders = folders, .flags = flags, .bits = bits},
        error);
}

/* NULL if its headers have no edition's marker. */
static const struct edition *marked_edition(const struct evidence *evidence)
{
    const struct edition *edition = editions;
    for (; edition->stock; edition++)
        if (probe_has(evidence->probe, edition->marker) &&
            (edition->stock != &scoring_cmu2013 || driver_uses(evidence->driver, edition->marker)))
            return edition;
    return NULL;
}

/* A limit holds wherever it is used. A constant of the formula does only if the driver uses it. */
static double value_for(const struct evidence *evidence, const struct field *field)
{
    g_auto(GStrv) spellings = g_strsplit(field->macros ? field->macros : "", " ", -1);
    double value = NAN;
    for (char **spelling = spellings; *spelling; spelling++) {
        double found = probe_number(evidence->probe, *spelling);
        if (!isnan(found) && (field->type == FIELD_INT ||
                              driver_uses(evidence->driver, g_strdelimit(*spelling, "/", '\0'))))
            value = found;
    }
    return value;
}

static void read_constants(const struct evidence *evidence, struct scoring *scoring)
{
    const struct object *probe = evidence->probe;
    const char *driver = evidence->driver;
    /* Some terms of the editions that take a reference have a fixed range instead. */
    if ((probe_has(probe, "MAX_SPEED") || probe_has(probe, "MAX_THROUGHPUT")) &&
        !probe_has(probe, "MAX_SPEED_RATIO"))
        scoring_fix_range(scoring);
    if (!driver_uses(driver, "MIN_SPACE"))
        scoring->util_min = 0;
    if (!driver_uses(driver, "MAX_SPACE"))
        scoring->util_max = 1;
    if (!driver_uses(driver, "MIN_(SPEED|SPEED_RATIO|THROUGHPUT)"))
        scoring->kops_min = scoring->kops_ratio_min = 0;
    for (const struct field *field = scoring_schema.fields; field->key; field++) {
        double value = value_for(evidence, field);
        void *member = (char *)scoring + field->offset;
        if (!isnan(value) && field->type == FIELD_INT)
            *(int64_t *)member = (int64_t)CLAMP(value, 0, 0x1p62);
        else if (!isnan(value))
            *(double *)member = value;
    }
    if (probe_has(probe, "ALT_GRADING") ? driver_uses(driver, "ALT_GRADING")
                                        : driver && driver_uses(driver, "define\\s+ALT_GRADING"))
        scoring->combine = COMBINE_LEAST;
    if (driver && !probe_has(probe, "DEFAULT_GIANT_TRACEFILES") &&
        !driver_uses(driver, "spaceDeduct"))
        scoring->unscored = NULL;
    driver_adjust(driver, scoring);
}

static const char *why_withheld(const struct evidence *evidence, const struct scoring *scoring)
{
    const char *doubt = driver_doubt(evidence->driver, scoring);
    if (!doubt && evidence->driver && !probe_has(evidence->probe, "UTIL_WEIGHT"))
        doubt = "has no config.h to give its constants";
    return doubt ? text_intern(text_format("the course's mdriver.c %s" UNLOCK, doubt)) : NULL;
}

static void find_reference(const struct evidence *evidence, struct lab *lab)
{
    struct scoring *scoring = &lab->edition.scoring;
    const char *home = evidence->home, *program = probe_text(evidence->probe, "REF_DRIVER");
    const char *file = probe_text(evidence->probe, "THROUGHPUT_FILE"),
               *newer = probe_text(evidence->probe, "NEW_THROUGHPUT_FILE");
    if (!(scoring->kops_ratio_max > 0))
        return;
    file = newer ? newer : file ? file : "throughputs.txt";
    scoring_set_reference(
        scoring, scoring->reference_kops > 0
                     ? scoring->reference_kops
                     : reference_from_file(text_take(g_canonicalize_filename(file, home))));
    program = program ? text_take(g_canonicalize_filename(program, home)) : "";
    if (path_is_file(program) && access(program, X_OK) == 0)
        lab->reference_program = text_intern(program);
}

static bool check_constants(const struct lab *lab, GError **error)
{
    const struct scoring *scoring = &lab->edition.scoring;
    const char *file = lab->course ? lab->course : path_join(lab->folder, "config.h");
    int64_t alignment = scoring->alignment;
    if (alignment < 1 || alignment > 4096 || alignment & (alignment - 1))
        return fail(error, "%s/config.h: make ALIGNMENT a power of two up to 4096", lab->folder);
    if (scoring->util_weight < 0 || scoring->util_weight > 1 || scoring->heap_limit < 1)
        return fail(error, "%s/config.h: a weight, range or heap size is impossible; correct it",
                    lab->folder);
    if (scoring->util_min >= scoring->util_max)
        return fail(error, "%s: the range of utilization, %g to %g, is impossible; correct it",
                    file, scoring->util_min, scoring->util_max);
    if (scoring->kops_min >= scoring->kops_max ||
        (scoring->kops_ratio_max > 0 && scoring->kops_ratio_min >= scoring->kops_ratio_max))
        return fail(
            error,
            "%s: the range of Kops is impossible, with its start at or above its end; correct it",
            file);
    return true;
}

/* The folder's constants hold, unless the course file names another edition than theirs. */
static void settle_edition(const struct evidence *evidence, const struct edition *marked,
                           struct lab *lab)
{
    const struct edition *own = marked ? marked : edition_default(),
                         *named = evidence->course.edition;
    struct edition *edition = &lab->edition;
    *edition = edition_copy(named ? named : own);
    if (!named || named == own)
        read_constants(evidence, &edition->scoring);
    if (!named)
        edition->scoring.withheld = why_withheld(evidence, &edition->scoring);
    course_apply(&evidence->course, &edition->scoring);
    probe_prototypes(evidence->probe, &edition->init_returns_bool, &edition->sbrk_takes_int);
    find_reference(evidence, lab);
}

static void settle_traces(const struct evidence *evidence, struct lab *lab)
{
    const struct course *course = &evidence->course;
    const char *folder = probe_text(evidence->probe, "TRACEDIR");
    lab->trace_folder =
        course->trace_folder ? course->trace_folder : text_intern(folder ? folder : "./");
    lab->traces = course->traces ? course->traces : text_intern(probe_traces(evidence->probe));
    lab->hidden_traces = course->hidden_traces;
    lab->has_trace_folder = course->trace_folder;
}

static bool read_folder(const char *home, struct lab_options options, struct lab *lab,
                        GError **error)
{
    const char *course = options.course ? options.course : path_join(home, COURSE_FILE);
    bool has_course = options.course || path_is_file(course);
    struct evidence evidence = {.home = home,
                                .driver = driver_read(layout_find(home, "mdriver.c"))};
    if (!has_course && !evidence.driver && !has_labs_config(home))
        return true;
    if ((has_course && !course_read(course, home, &evidence.course, error)) ||
        !find_recipe(&evidence, error))
        return false;
    const struct recipe *recipe = &evidence.recipe;
    int bits = options.bits ? options.bits : recipe->allocator.bits;
    g_autoptr(Object) probe =
        lab_require_word_size(bits, error) ? read_headers(&evidence, bits, error) : NULL;
    if (!(evidence.probe = probe))
        return false;
    const struct edition *marked = marked_edition(&evidence);
    if (!marked && !has_course && !evidence.driver)
        return true;
    *lab = (struct lab){.folder = text_intern(home),
                        .bits = bits,
                        .flags = recipe->allocator.words,
                        .source = recipe->source,
                        .helpers = recipe->helpers,
                        .has_driver = evidence.driver,
                        .allows_negative_init = driver_allows_negative_init(evidence.driver),
                        .course = evidence.course.path};
    settle_edition(&evidence, marked, lab);
    settle_traces(&evidence, lab);
    return check_constants(lab, error);
}

/* Several allocators of one folder are read one after another. */
bool lab_read(const char *folder, struct lab_options options, struct lab *lab, GError **error)
{
    static const char *last_key;
    static struct lab last;
    const char *key = text_intern(
        text_format("%s\n%d\n%s", folder, options.bits, options.course ? options.course : ""));
    *lab = key == last_key ? last : (struct lab){0};
    if (key != last_key && !read_folder(folder, options, lab, error))
        return false;
    last_key = key;
    last = *lab;
    return true;
}
