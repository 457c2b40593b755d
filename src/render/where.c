#include "render/where.h"

#include "analysis/trace/tail.h"
#include "render/trace.h"

enum { INNER_FRAMES = 24, OUTER_FRAMES = 8, MOST_DECISIONS = 12 };

char *fate_text(const Process *process, uint32_t signal)
{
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

static void print_activation(const Page *page, const Activation *activation, guint depth, bool is_innermost,
                             bool in_full)
{
    const Step *step = activation->step;
    g_autofree char *name = function_title(activation->function);
    g_autofree char *place = place_text(step->at);
    fprintf(page->stream, "  #%-3u %s%s%s   %s%s%s", depth, page->strong, name, page->plain, page->accent, place,
            page->plain);
    if (is_innermost) {
        g_autofree char *note = note_on_innermost(step), *safe = printable(note);
        fprintf(page->stream, "   %s%s%s", page->bad, safe, page->plain);
    }
    const Step *start = activation->path.edges ? &activation->function->steps[activation->path.first] : NULL;
    g_autofree char *loop = start && start->kind == STEP_LOOP_START ? step_text(activation->function, start) : NULL;
    if (loop)
        fprintf(page->stream, "   %s(decisions since %s last turned)%s", page->faint, loop, page->plain);
    fputc('\n', page->stream);
    if (start)
        print_decisions(page, &activation->path, 7, in_full ? G_MAXUINT : MOST_DECISIONS);
}

static void print_thread(const Page *page, const ThreadTrace *thread, bool in_full)
{
    const guint count = thread->activations->len;
    fprintf(page->stream, "\nThread %u\n", thread->id);
    if (thread->truncated)
        fprintf(page->stream, "       … its %s\n",
                count ? "innermost frames could not be kept" : "frames are not known");
    for (guint depth = 0; depth < count; depth++) {
        if (!in_full && depth == INNER_FRAMES && count > INNER_FRAMES + OUTER_FRAMES + 1) {
            g_autofree char *left_out = grouped(count - INNER_FRAMES - OUTER_FRAMES);
            fprintf(page->stream, "       … %s more frames; --all shows them\n", left_out);
            depth = count - OUTER_FRAMES;
        }
        print_activation(page, &g_array_index(thread->activations, Activation, depth), depth,
                         !depth && !thread->truncated, in_full);
    }
}

static const Tail *tail_of(GHashTable *tails, const ThreadTrace *thread)
{
    return tails ? g_hash_table_lookup(tails, GUINT_TO_POINTER(thread->id)) : NULL;
}

static void write_steps(const Tail *tail, TraceWriter writer)
{
    tail_write(tail, &writer);
    writer.close(writer.context);
}

void where_print(const Page *page, const Backtrace *backtrace, GHashTable *tails, bool in_full)
{
    const Process *process = backtrace->process;
    g_autofree char *command = printable(process->command), *fate = fate_text(process, backtrace->signal);
    g_autofree char *started = local_time(process->started_ns), *id = short_id(process->id);
    fprintf(page->stream, "%sProcess %u %s%s: %s\nIt started at %s, and its id is %s.\n", page->strong, process->pid,
            fate, page->plain, command, started, id);
    for (guint i = 0; i < backtrace->threads->len; i++) {
        const ThreadTrace *thread = &g_array_index(backtrace->threads, ThreadTrace, i);
        print_thread(page, thread, in_full);
        if (tail_of(tails, thread))
            write_steps(tail_of(tails, thread), trace_text_writer(page, TEXT_UNDER_BACKTRACE));
    }
}

Json *json_process(const Process *process, uint32_t signal)
{
    static const char *const states[] = {
        [PROCESS_RUNNING] = "running", [PROCESS_EXITED] = "exited", [PROCESS_DIED] = "died"};
    Json *object = json_object_new_object();
    json_set(object, "id", json_id(process->id));
    json_set_number(object, "pid", process->pid);
    json_set(object, "command", json_text(process->command));
    json_set(object, "started", json_time(process->started_ns));
    json_set(object, "state", json_text(states[process->fate]));
    json_set(object, "signal", signal ? json_object_new_uint64(signal) : NULL);
    json_set(object, "run", process->run ? json_id(process->run) : NULL);
    return object;
}

Json *json_activation(const Activation *activation, bool is_innermost)
{
    Json *object = json_object_new_object();
    json_set(object, "function", json_text(activation->function->name));
    json_set_place(object, activation->step->at);
    json_set(object, "last_seen", json_object_new_boolean(is_innermost));
    if (*activation->step->callee)
        json_set(object, "calling", json_text(activation->step->callee));
    json_set(object, "decisions", json_decisions(&activation->path));
    return object;
}

void where_write_json(FILE *stream, const Backtrace *backtrace, GHashTable *tails)
{
    json_open_with_array(
        stream, backtrace ? json_process(backtrace->process, backtrace->signal) : json_object_new_object(), "threads");
    for (guint i = 0; backtrace && i < backtrace->threads->len; i++) {
        const ThreadTrace *thread = &g_array_index(backtrace->threads, ThreadTrace, i);
        Json *object = json_object_new_object();
        json_set_number(object, "id", thread->id);
        json_set(object, "truncated", json_object_new_boolean(thread->truncated));
        fputs(i ? ",\n" : "\n", stream);
        json_open_with_array(stream, object, "frames");
        for (guint depth = 0; depth < thread->activations->len; depth++)
            json_write_element(
                stream, depth,
                json_activation(&g_array_index(thread->activations, Activation, depth), !depth && !thread->truncated));
        if (tail_of(tails, thread)) {
            fputs("],\"steps\":[", stream);
            write_steps(tail_of(tails, thread), trace_json_array_writer(stream));
        }
        fputs("]}", stream);
    }
    fputs("]}\n", stream);
}
