#include "render/json/where.h"

#include "render/json/trace.h"
#include "render/text/where.h"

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
    const bool has_address = process->fault.has_address && process->fault.signal == signal;
    json_set(object, "address",
             has_address ? json_take_text(g_strdup_printf("0x%" G_GINT64_MODIFIER "x", process->fault.address)) : NULL);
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
        json_set(object, "got_signal", json_object_new_boolean(thread->has_faulted));
        json_set(object, "truncated", json_object_new_boolean(thread->truncated));
        fputs(i ? ",\n" : "\n", stream);
        json_open_with_array(stream, object, "frames");
        for (guint depth = 0; depth < thread->activations->len; depth++)
            json_write_element(
                stream, depth,
                json_activation(&g_array_index(thread->activations, Activation, depth), !depth && !thread->truncated));
        if (thread_tail(tails, thread)) {
            fputs("],\"steps\":[", stream);
            write_last_steps(thread_tail(tails, thread), trace_json_array_writer(stream));
        }
        fputs("]}", stream);
    }
    fputs("]}\n", stream);
}
