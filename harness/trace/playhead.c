#include "trace/playhead.h"

struct played_block {
    uint64_t written;
    uint32_t thread;
};

struct playhead playhead_begin(const struct trace *trace)
{
    return (struct playhead){.threads = g_new0(struct thread_tally, trace->thread_count),
                             .trace = trace,
                             .cue = trace->cues,
                             .blocks = g_new0(struct played_block, trace->slot_count)};
}

void playhead_clear(struct playhead *head)
{
    g_clear_pointer(&head->threads, g_free);
    g_clear_pointer(&head->blocks, g_free);
}

static void replace(struct playhead *head, struct played_block *block, struct played_block fresh)
{
    head->threads[block->thread].live_bytes -= block->written;
    struct thread_tally *owner = &head->threads[fresh.thread];
    owner->live_bytes += fresh.written;
    owner->peak_bytes = MAX(owner->peak_bytes, owner->live_bytes);
    head->live_bytes += fresh.written - block->written;
    *block = fresh;
}

static void play_cue(struct playhead *head, const struct cue *cue)
{
    if (cue->kind == CUE_THREAD) {
        head->thread = cue->place;
        head->threads[cue->place].id = cue->value;
    } else if (cue->kind == CUE_TIME) {
        head->now_ms = cue->value;
    } else if (cue->kind == CUE_WRITTEN) {
        struct played_block *block = &head->blocks[cue->place];
        replace(head, block, (struct played_block){MAX(block->written, cue->value), block->thread});
    }
}

static void play_request(struct playhead *head, uint32_t index)
{
    const struct op *op = &head->trace->ops[index];
    struct played_block *block = &head->blocks[op->slot];
    head->threads[head->thread].requests++;
    if (op->slot && op_ends_block(op)) {
        head->threads[block->thread].ended_blocks++;
        head->threads[block->thread].foreign_blocks += block->thread != head->thread;
    }
    uint64_t kept = MIN(block->written, op->size), said = cue_written_by(head->cue, op, index);
    replace(head, block, (struct played_block){MAX(kept, said), head->thread});
}

bool playhead_step(struct playhead *head)
{
    if (head->cue->op == head->done)
        play_cue(head, head->cue++);
    else if (head->done < head->trace->op_count)
        play_request(head, head->done++);
    else
        return false;
    return true;
}
