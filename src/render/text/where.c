#include "render/text/where.h"

#include "render/text/trace.h"
#include "render/words.h"

enum { INNER_FRAMES = 24, OUTER_FRAMES = 8, MOST_DECISIONS = 12 };

char *fate_text(const Process *process, uint32_t signal)
{
    if (process->fault.has_address && process->fault.signal == signal) {
        g_autofree char *ending = ending_text(true, signal);
        return g_strdup_printf("%s at address 0x%" G_GINT64_MODIFIER "x", ending, process->fault.address);
    }
    if (process->fate == PROCESS_DIED)
        return signal ? ending_text(true, signal) : g_strdup("died");
    return g_strdup(process->fate == PROCESS_RUNNING ? "is running" : "left through exit or exec");
}

static char *note_on_innermost(const Step *step)
{
    if (step->kind == STEP_LOOP_START)
        return g_strdup("last seen here, starting a turn of this loop");
    if (step->kind == STEP_ENTRY)
        return g_strdup("last seen here, on entry");
    if (step->kind != STEP_CALL)
        return g_strdup("last seen here");
    const bool is_plain = *step->callee && !g_str_has_prefix(step->callee, "_Z");
    return g_strconcat("last seen here, in or after a call", is_plain ? " to " : "", is_plain ? step->callee : "",
                       NULL);
}

static void print_activation(const Console *console, const Activation *activation, guint depth, const char *note,
                             bool in_full)
{
    const Step *step = activation->step;
    g_autofree char *name = function_title(activation->function);
    g_autofree char *place = place_text(step->at);
    fprintf(console->stream, "  #%-3u %s%s%s   %s%s%s", depth, console->strong, name, console->plain, console->accent,
            place, console->plain);
    if (note) {
        g_autofree char *safe = printable(note);
        fprintf(console->stream, "   %s%s%s", console->bad, safe, console->plain);
    }
    const Step *start = activation->path.edges ? &activation->function->steps[activation->path.first] : NULL;
    g_autofree char *loop = start && start->kind == STEP_LOOP_START ? step_text(activation->function, start) : NULL;
    if (loop)
        fprintf(console->stream, "   %s(decisions since %s last turned)%s", console->faint, loop, console->plain);
    fputc('\n', console->stream);
    if (start)
        print_decisions(console, &activation->path, 7, in_full ? G_MAXUINT : MOST_DECISIONS);
}

static void print_thread(const Console *console, const ThreadTrace *thread, bool is_alone, bool in_full)
{
    const guint count = thread->activations->len;
    fprintf(console->stream, "\nThread %u%s\n", thread->id,
            thread->is_suspended               ? ", another of its stacks"
            : thread->has_faulted && !is_alone ? ", which got the signal"
                                               : "");
    if (thread->truncated)
        fprintf(console->stream, "       … its %s\n",
                count ? "innermost frames could not be kept" : "frames are not known");
    for (guint depth = 0; depth < count; depth++) {
        if (!in_full && depth == INNER_FRAMES && count > INNER_FRAMES + OUTER_FRAMES + 1) {
            g_autofree char *left_out = grouped(count - INNER_FRAMES - OUTER_FRAMES);
            fprintf(console->stream, "       … %s more frames; --all shows them\n", left_out);
            depth = count - OUTER_FRAMES;
        }
        const Activation *activation = &g_array_index(thread->activations, Activation, depth);
        g_autofree char *note = depth || thread->truncated ? NULL : note_on_innermost(activation->step);
        print_activation(console, activation, depth, note, in_full);
    }
}

void where_print(const Console *console, const Backtrace *backtrace, GHashTable *tails, bool in_full)
{
    const Process *process = backtrace->process;
    g_autofree char *command = printable(process->command), *fate = fate_text(process, backtrace->signal);
    g_autofree char *started = local_time(process->started_ns), *id = short_id(process->id);
    fprintf(console->stream, "%sProcess %u %s%s: %s\nIt started at %s, and its id is %s.\n", console->strong,
            process->pid, fate, console->plain, command, started, id);
    for (guint i = 0; i < backtrace->threads->len; i++) {
        const ThreadTrace *thread = &g_array_index(backtrace->threads, ThreadTrace, i);
        print_thread(console, thread, backtrace->threads->len == 1, in_full);
        if (thread_tail(tails, thread))
            write_last_steps(thread_tail(tails, thread), trace_text_writer(console, TEXT_UNDER_BACKTRACE));
    }
}

const Tail *thread_tail(GHashTable *tails, const ThreadTrace *thread)
{
    return tails ? g_hash_table_lookup(tails, GUINT_TO_POINTER(thread->id)) : NULL;
}

void write_last_steps(const Tail *tail, TraceWriter writer)
{
    tail_write(tail, &writer);
    writer.close(writer.context);
}
