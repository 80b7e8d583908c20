#include "check/verdict.h"
#include "cause/cause.h"
#include "check/page.h"
#include "check/shrink.h"
#include "report/heap_page.h"
#include "report/views.h"
#include "trace/read.h"
#include "trace/write.h"
#include "util/error.h"
#include "util/files.h"

enum { SHOWN_REQUESTS = 20 };
#define SHRINK_SECONDS 20.0

/* Only a bool or a message says for certain that a heap is sound. */
void verdict_of_no_fault(const struct plugin *plugin, const struct hunt *hunt, GString *out)
{
    bool is_plain = plugin->checker == CHECKER_TEXT || plugin->checker == CHECKER_BOOL;
    bool vouches = hunt->used_checker && is_plain && !hunt->checker_printed;
    g_string_append_printf(
        out, "%s, %d bit: no fault in %s on %s%s.\n", plugin->name, plugin->bits,
        text_counted(hunt->requests, "request"), text_counted(hunt->finished, "trace"),
        vouches ? text_format(", nor from its own %s", plugin->checker_name) : "");
    if (hunt->used_checker && hunt->checker_printed)
        g_string_append_printf(
            out,
            "Something was printed while its %s was in use; --heap-check in a plain run shows "
            "it.\n",
            plugin->checker_name);
    else if (hunt->used_checker && !vouches)
        g_string_append_printf(
            out, "Its %s %s; that shows nothing unless it is what a sound heap gets.\n",
            plugin->checker_name,
            plugin->checker == CHECKER_VOID ? "printed nothing" : "gave one answer for every heap");
    if (hunt->full || hunt->slow)
        g_string_append_printf(
            out,
            "Not finished, which is no fault: %u that filled the heap, %u that took too long.\n",
            hunt->full, hunt->slow);
    if (hunt->full_stand_ins)
        g_string_append_printf(
            out, "It fills the heap on %s of the lab suite, so a plain run gives it no score.\n",
            text_counted(hunt->full_stand_ins, "trace"));
}

void verdict_headline(const struct hunt *hunt, GString *out)
{
    const struct subject *subject = &hunt->subject;
    g_string_append_printf(out, "%s, %d bit: %s on %s (%s).\n", subject->plugin->name,
                           subject->plugin->bits, fault_name(hunt->fault), subject->trace->name,
                           text_counted(subject->trace->op_count, "request"));
}

/* A heap that the course's own trace fills is explained by that trace, not by a smaller one. A
 * shrunk trace has one thread. */
static bool can_shrink(const struct hunt *hunt, enum hunt_range range)
{
    bool had_threads = hunt->fault->thread >= 0 && hunt->subject.trace->thread_count > 1;
    return !had_threads && !fault_is_everywhere(hunt->fault) &&
           hunt->fault->kind != FAULT_TIMEOUT &&
           !(hunt->heap_was_full && range == HUNT_OUR_TRACES_TOO);
}

/* From the saved file, so that the message names that file's own lines. */
static struct replay check_saved(const struct hunt *hunt, const struct trace *small,
                                 const char *file)
{
    g_autoptr(Trace) saved = path_is_file(file) ? trace_read(file, NULL) : NULL;
    struct subject subject = hunt->subject;
    subject.trace = saved ? saved : small;
    return replay_check(subject, &hunt->options);
}

/* The page was not asked for, so another file in its place is no error. */
static bool add_page(const struct inquiry *inquiry, struct subject subject,
                     const struct fault *fault, const char *file, GString *out, GError **error)
{
    const char *path = page_path_for(file);
    g_autoptr(GError) refusal = NULL;
    if (!output_check(path, &heap_page_file, &refusal)) {
        note("there is no page of the heap: %s", refusal->message);
        return true;
    }
    g_string_append_printf(out, "  Step through: %s\n", text_name(path));
    return page_write(inquiry, subject, fault, path, error);
}

bool verdict_of_harm(const struct inputs *inputs, const struct hunt *hunt, GString *out)
{
    const struct plugin *plugin = inputs->plugins->pdata[0];
    g_autofree char *harm = cause_find_harm(plugin, hunt->traces, &inputs->terms);
    if (harm)
        g_string_append_printf(out, "%s, %d bit: nothing has failed yet, but this is wrong.\n%s\n",
                               plugin->name, plugin->bits, harm);
    return harm;
}

bool verdict_of_fault(const struct hunt *hunt, enum hunt_range range, const char *file,
                      GString *out, GError **error)
{
    if (!can_shrink(hunt, range)) {
        cause_add(hunt->subject, hunt->fault);
        view_fault(hunt->fault, out);
        return true;
    }
    bool is_finished = false;
    g_autoptr(Trace) small = shrink(hunt, SHRINK_SECONDS, &is_finished);
    if (!trace_write(small, TRACE_COURSE, NULL, file, error))
        return false;
    g_auto(Replay) again = check_saved(hunt, small, file);
    if (!is_finished)
        g_string_append_printf(
            out, "Shrinking ran out of time after %g s; to go on, check again with -f %s\n",
            SHRINK_SECONDS, text_shell_word(file));
    g_string_append_printf(
        out, "Shrunk to %s, saved as %s%s\n", text_counted(small->op_count, "request"),
        text_name(file),
        again.fault ? ":" : ", but the fault does not come every time. It was first seen so:");
    for (uint32_t op = 0; again.fault && small->op_count <= SHOWN_REQUESTS && op < small->op_count;
         op++)
        trace_append_request(g_string_append(out, "    "), trace_request(small, op));
    struct subject subject = subject_of(
        hunt->subject.plugin, again.fault ? small : hunt->subject.trace, hunt->subject.terms);
    struct fault *fault = again.fault ? again.fault : hunt->fault;
    g_auto(Inquiry) inquiry = cause_find(subject, fault);
    view_fault(fault, out);
    return !again.fault || !inquiry.seen || !path_is_file(file) ||
           add_page(&inquiry, subject, fault, file, out, error);
}
