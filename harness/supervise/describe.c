#include "supervise/describe.h"
#include "supervise/backtrace.h"
#include "supervise/watch.h"
#include "trace/write.h"
#include "util/files.h"
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

/* All that is known of one fault, copied out of the mailbox. */
struct scene {
    const struct plugin *plugin;
    const struct trace *trace;
    const struct child *child;
    struct fault_note note;
    struct heap_note heap;
    struct progress progress; /* `op` is NO_OP or in the trace */
    const char *actor;        /* the function that was running */
    int64_t thread;           /* its id in the trace; -1 outside a cold pass */
};

enum fault_kind describe_kind(const struct child *child)
{
    uint32_t noted = child->mailbox->fault.kind;
    if (child->verdict)
        return child->verdict;
    if (noted > FAULT_NONE && noted < FAULT_HANG)
        return noted;
    return WIFEXITED(child->wait_status) && !*child->mailbox->failure ? FAULT_EXIT : FAULT_CRASH;
}

static const char *place(const struct scene *scene, uint64_t address)
{
    uint64_t base = scene->heap.base;
    if (base && address - base <= scene->heap.limit)
        return text_format("heap+%" PRIu64, address - base);
    if (base && base - address <= 4096)
        return text_format("heap-%" PRIu64, base - address);
    return text_format("0x%" PRIx64, address);
}

static const char *other_block(const struct scene *scene)
{
    const struct trace *trace = scene->trace;
    const struct block_note *block = &scene->note.block;
    if (block->origin >= trace->op_count || block->resized >= trace->op_count)
        return "a live block";
    const char *resized =
        block->resized == block->origin
            ? ""
            : text_format(", resized at line %u", trace_line(trace, block->resized));
    return text_format("block %" PRIu64 " (%" PRIu64 " bytes at %s, allocated at line %u%s)",
                       trace_request(trace, block->origin).id, block->size,
                       place(scene, block->address), trace_line(trace, block->origin), resized);
}

static const char *refusal(const struct scene *scene)
{
    const struct heap_note *heap = &scene->heap;
    if (subject_has_pool(scene->child->subject))
        return text_format(" The pool had %s.", text_counted(scene->child->job.heap_limit, "byte"));
    if (heap->refused < 0)
        return text_format(" mem_sbrk had refused to grow the heap by a negative amount, %" PRId64
                           ".",
                           heap->refused);
    if (heap->refused == 0 || heap->refused_at_bytes != heap->bytes)
        return "";
    return text_format(
        " The heap was full: mem_sbrk refused to add %s to %s, with a limit of %s%s.",
        text_size((uint64_t)heap->refused), text_size(heap->bytes), text_size(heap->limit),
        scene->child->job.heap_limit ? " (--heap-limit changes it)" : "");
}

static const char *tell_crash(const struct scene *scene)
{
    const struct child *child = scene->child;
    if (child->verdict)
        return text_format("%s was stopped for using more than %s of memory.", scene->actor,
                           text_size(child->memory_limit));
    if (*child->mailbox->failure)
        return text_format("the worker could not go on: %s.",
                           mailbox_text(child->mailbox->failure));
    int signal = scene->note.kind ? (int)(scene->note.value % NSIG) : WTERMSIG(child->wait_status);
    const char *name = strsignal(signal);
    if (signal == SIGKILL)
        return text_format("the process was killed in %s; did it use up the memory?", scene->actor);
    if (signal == SIGABRT)
        return text_format("%s aborted, as a failed assert does.", scene->actor);
    if (!scene->note.kind || (signal != SIGSEGV && signal != SIGBUS))
        return text_format("%s crashed: %s.", scene->actor, name);
    /* The processor gives no address for a pointer that could not be one. */
    return text_format("%s crashed: %s at %s.", scene->actor, name,
                       scene->note.address ? place(scene, scene->note.address)
                                           : "a NULL or garbage pointer");
}

static const char *tell(const struct scene *scene, enum fault_kind kind)
{
    const char *actor = scene->actor, *text = mailbox_text(scene->note.text);
    const char *address = place(scene, scene->note.address);
    uint64_t value = scene->note.value;
    switch (kind) {
    case FAULT_BUILD:
        return text_format("the allocator cannot be used: %s.", text);
    case FAULT_INIT:
        return text_format("%s reported failure.", actor);
    case FAULT_NULL:
        return *text ? text_format("%s.", text) : text_format("%s returned NULL.", actor);
    case FAULT_MISALIGNED:
        return text_format("%s returned %s, which is not aligned to %" PRIu64 " bytes.", actor,
                           address, value);
    case FAULT_OUTSIDE_HEAP:
        return text_format("%s returned %" PRIu64 " bytes at %s, but the heap ends at heap+%" PRIu64
                           ".",
                           actor, scene->note.block.size, address, scene->heap.bytes);
    case FAULT_FOREIGN_MEMORY:
        return text_format("%s called %s; all memory must come from mem_sbrk.", actor, text);
    case FAULT_OVERLAP:
        return text_format("%s returned %s, and that block overlaps live %s.", actor, address,
                           other_block(scene));
    case FAULT_CORRUPT:
        return scene->progress.stage == STAGE_WATCH
                   ? text_format("%s overwrote byte %" PRIu64 " of live %s.", actor, value,
                                 other_block(scene))
                   : text_format("byte %" PRIu64 " of live %s had been overwritten by now.", value,
                                 other_block(scene));
    case FAULT_REALLOC_DATA:
        return text_format("%s returned %s but did not preserve byte %" PRIu64 " of %s.", actor,
                           address, value, other_block(scene));
    case FAULT_NOT_ZEROED:
        return text_format("%s returned %s, and byte %" PRIu64 " of it is not zero.", actor,
                           address, value);
    case FAULT_HEAP_CHECK:
        return text_format("afterwards, the allocator's own %s objected: %s.", actor, text);
    case FAULT_EXIT:
        return text_format("%s ended the process, with exit status %d.", actor,
                           scene->note.kind ? (uint8_t)value
                                            : WEXITSTATUS(scene->child->wait_status));
    case FAULT_HANG:
        return text_format(
            "%s did not return within %g s.", actor,
            watch_request_limit(scene->child->limits, scene->trace, scene->progress.op));
    case FAULT_TIMEOUT:
        return text_format("the allocator had used its %g s for one pass over this trace "
                           "(--timeout changes that).",
                           scene->child->limits.pass_secs);
    default:
        return tell_crash(scene);
    }
}

static const char *find_actor(const struct scene *scene)
{
    const struct progress *progress = &scene->progress;
    if (progress->stage == STAGE_HEAP_CHECK && scene->plugin->checker_name)
        return scene->plugin->checker_name;
    if (progress->stage == STAGE_LOAD)
        return "the library, as it loaded,";
    if (progress->stage == STAGE_THREAD_END)
        return "the allocator";
    if (progress->op == NO_OP)
        return scene->plugin->interface->init ? scene->plugin->interface->init : "the library";
    if (progress->stage == STAGE_END)
        return "the release of the blocks left live";
    return plugin_function(scene->plugin, scene->trace->ops[progress->op].kind);
}

static int64_t find_thread(const struct scene *scene)
{
    const struct progress *progress = &scene->progress;
    const struct trace *trace = scene->trace;
    if (!scene->child->job.replay_kind || scene->child->command != COMMAND_CHECK ||
        progress->pass != 1 || progress->stage == STAGE_END)
        return -1;
    if (progress->stage == STAGE_THREAD_END && progress->cue < trace->cue_count)
        return (int64_t)trace->cues[progress->cue].value;
    uint64_t id = 0;
    for (const struct cue *cue = trace->cues; progress->op != NO_OP && cue->op <= progress->op;
         cue++)
        id = cue->kind == CUE_THREAD ? cue->value : id;
    return (int64_t)id;
}

static const char *find_moment(const struct scene *scene)
{
    uint32_t op = scene->progress.op;
    if (op == NO_OP)
        return "Before the first request";
    if (scene->progress.stage == STAGE_END)
        return "After the last request";
    g_autoptr(GString) text = g_string_new(NULL);
    trace_append_request(text, trace_request(scene->trace, op));
    const char *request = text_format("request %u (\"%s\", line %u)", op, g_strchomp(text->str),
                                      trace_line(scene->trace, op));
    if (scene->thread < 0)
        return text_format("At %s", request);
    return scene->progress.stage == STAGE_THREAD_END
               ? text_format("As thread %" PRId64 " ended, after %s", scene->thread, request)
               : text_format("At %s in thread %" PRId64, request, scene->thread);
}

static const char *hint(const struct scene *scene, enum fault_kind kind)
{
    if (kind == FAULT_TIMEOUT || !scene->plugin->interface->has_simulated_heap)
        return "";
    if (scene->child->command != COMMAND_CHECK)
        return " The checked passes were sound. This one was timed, so nothing had written the "
               "payloads: does the allocator read them, or keep state across mm_init?";
    return scene->progress.pass > 1
               ? " The first pass was sound: does mm_init reset every static variable, and "
                 "does the allocator assume that new heap memory is zero?"
               : "";
}

/* From here, or whole if that is shorter. */
static const char *short_path(const char *path)
{
    const char *relative = path_relative(path, ".");
    return text_shell_word(strlen(relative) < strlen(path) ? relative : path);
}

static struct fault *new_fault(struct subject subject, enum fault_kind kind, const char *options)
{
    const struct plugin *plugin = subject.plugin;
    struct fault *fault = fault_new(kind);
    if (subject.trace->path)
        fault->reproduce = g_strdup_printf(
            "%s %s -f %s --bits %d%s%s", text_shell_word(program_invocation_name),
            text_shell_word(spec_spell(&plugin->spec, plugin->spec.base)),
            short_path(subject.trace->path), plugin->bits, terms_options(subject.terms), options);
    return fault;
}

static const char *options_of(const struct job *job)
{
    if (job->check_every && job->checker != CHECKER_NONE)
        return " --heap-check";
    return job->touch ? " --touch" : "";
}

static char *debug_command(const struct scene *scene, const struct fault *fault)
{
    const struct progress *progress = &scene->progress;
    if (!fault->reproduce || scene->child->command != COMMAND_CHECK || progress->pass < 1 ||
        progress->pass > 2 || fault->kind == FAULT_TIMEOUT)
        return NULL;
    return g_strdup_printf("%s --gdb %s%s", fault->reproduce,
                           progress->op == NO_OP ? "init" : text_format("%u", progress->op),
                           progress->pass == 2 ? ":2" : "");
}

struct fault *describe_fault(const struct child *child, enum detail detail)
{
    const struct mailbox *mailbox = child->mailbox;
    struct scene scene = {.plugin = child->subject.plugin,
                          .trace = child->subject.trace,
                          .child = child,
                          .note = mailbox->fault,
                          .heap = mailbox->heap,
                          .progress = mailbox->progress};
    if (scene.progress.op >= scene.trace->op_count)
        scene.progress.op = NO_OP;
    scene.actor = find_actor(&scene);
    scene.thread = find_thread(&scene);
    bool has_pool = subject_has_pool(child->subject);
    struct fault *fault = new_fault(
        child->subject, describe_kind(child),
        text_format("%s%s", has_pool ? text_format(" --pool %" PRIu64, child->job.heap_limit) : "",
                    options_of(&child->job)));
    fault->pool_bytes = has_pool ? (int64_t)child->job.heap_limit : -1;
    fault->message = g_strdup_printf("%s, %s%s%s", find_moment(&scene), tell(&scene, fault->kind),
                                     refusal(&scene), hint(&scene, fault->kind));
    fault->thread = scene.thread;
    if (scene.progress.op != NO_OP) {
        fault->op = scene.progress.op;
        fault->line = trace_line(scene.trace, scene.progress.op);
    }
    if (detail == WITH_BACKTRACE)
        backtrace_resolve(scene.plugin, &scene.note, fault);
    fault->debug = debug_command(&scene, fault);
    return fault;
}

struct fault *describe_build_error(struct subject subject)
{
    const struct plugin *plugin = subject.plugin;
    struct fault *fault = new_fault(subject, FAULT_BUILD, "");
    g_autoptr(GString) message = g_string_new(plugin->build_error);
    g_string_replace(message, text_format("%s/", text_name(path_folder(plugin->source))), "", 0);
    fault->message =
        g_strdup_printf("It does not build at %d bit:\n%s", plugin->bits, message->str);
    g_auto(GStrv) parts =
        g_regex_split_simple("([^/\\n]+?:[0-9]+):[0-9]+: (?:fatal )?error", message->str, 0, 0);
    if (g_strv_length(parts) > 1)
        fault->source = g_strdup(parts[1]);
    return fault;
}

struct fault *describe_false_report(struct subject subject)
{
    struct fault *fault = new_fault(subject, FAULT_CORRUPT, "");
    fault->message =
        g_strdup("The worker's report cannot be true of this trace: the allocator has written "
                 "outside the heap, or has emptied it while blocks were live.");
    return fault;
}
