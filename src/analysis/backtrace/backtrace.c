#include "analysis/backtrace/backtrace.h"

static const Function *function_of(const Profile *profile, const Frame *frame, GHashTable *known)
{
    const Unit *unit = g_hash_table_lookup(profile->units, &frame->unit);
    if (!unit)
        return NULL;
    GHashTable *functions = g_hash_table_lookup(known, unit);
    if (!functions) {
        functions = g_hash_table_new(g_int64_hash, g_int64_equal);
        for (guint i = 0; i < unit->functions->len; i++)
            g_hash_table_insert(functions, &((Function *)unit->functions->pdata[i])->key, unit->functions->pdata[i]);
        g_hash_table_insert(known, (void *)unit, functions);
    }
    return g_hash_table_lookup(functions, &frame->function);
}

static void activation_clear(void *activation)
{
    path_clear(&((Activation *)activation)->path);
}

static ThreadTrace trace_thread(const Profile *profile, const Thread *thread, GHashTable *known)
{
    ThreadTrace trace = {thread->id, thread->truncated, false, false, g_array_new(false, false, sizeof(Activation))};
    g_array_set_clear_func(trace.activations, activation_clear);
    for (guint i = thread->frames->len; i--;) {
        const Frame *frame = &g_array_index(thread->frames, Frame, i);
        Activation activation = {.function = function_of(profile, frame, known)};
        if (!activation.function || frame->site >= activation.function->graph->node_count)
            continue;
        activation.step = &activation.function->steps[frame->site];
        if (frame->has_path && !path_init(&activation.path, activation.function, frame->path, frame->site))
            path_clear(&activation.path);
        g_array_append_val(trace.activations, activation);
    }
    return trace;
}

static void thread_trace_clear(void *trace)
{
    g_array_unref(((ThreadTrace *)trace)->activations);
}

static int main_thread_first(const void *left, const void *right, void *pid)
{
    const uint32_t main_id = GPOINTER_TO_UINT(pid);
    return COMPARE(((const ThreadTrace *)left)->id - main_id, ((const ThreadTrace *)right)->id - main_id);
}

Backtrace *backtrace_new(const Profile *profile, const Process *process)
{
    Backtrace *backtrace = g_new(Backtrace, 1);
    *backtrace =
        (Backtrace){process, profile_signal_of(profile, process), g_array_new(false, false, sizeof(ThreadTrace))};
    g_array_set_clear_func(backtrace->threads, thread_trace_clear);
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < process->threads->len; i++) {
        const ThreadTrace trace = trace_thread(profile, process->threads->pdata[i], known);
        g_array_append_val(backtrace->threads, trace);
    }
    g_array_sort_with_data(backtrace->threads, main_thread_first, GUINT_TO_POINTER(process->pid));
    for (guint i = 0; i < backtrace->threads->len; i++) {
        ThreadTrace *trace = &g_array_index(backtrace->threads, ThreadTrace, i);
        trace->is_suspended = i && trace[-1].id == trace->id;
        trace->has_faulted = !trace->is_suspended && process->fault.signal && process->fault.thread == trace->id;
    }
    return backtrace;
}

void backtrace_free(Backtrace *backtrace)
{
    g_array_unref(backtrace->threads);
    g_free(backtrace);
}

static int most_wanted_first(const void *left, const void *right)
{
    const Process *first = *(Process *const *)left, *second = *(Process *const *)right;
    const int order = COMPARE(first->fate == PROCESS_EXITED, second->fate == PROCESS_EXITED);
    return order ? order : COMPARE(second->started_ns, first->started_ns);
}

GPtrArray *processes_by_interest(const Profile *profile)
{
    GPtrArray *processes = values_by_id(profile->processes);
    g_ptr_array_sort(processes, most_wanted_first);
    return processes;
}
