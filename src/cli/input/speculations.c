#include "cli/input/speculations.h"

#include "analysis/speculation/simulator.h"
#include "format/trace/memory_stream.h"

Speculation *speculation_of(const Traces *traces, SpeculativeMachine machine, const Rules *rules)
{
    CallTable *calls = call_table_new();
    g_autoptr(GPtrArray) units = values_by_id(traces->profile->units);
    for (guint i = 0; i < units->len; i++)
        if (((const Unit *)units->pdata[i])->sites)
            call_table_add(calls, units->pdata[i]);
    Speculation *speculation = speculation_new(machine, rules, calls);
    guint died = 0;
    progress_begin("simulating %s", traces->folder->folder);
    for (guint i = 0; i < traces->folder->threads->len; i++) {
        const ThreadFiles *thread = traces->folder->threads->pdata[i];
        if (!process_logs_memory(thread->process) || !traces_choose(traces, &thread->info))
            continue;
        died += thread->process->fate == PROCESS_DIED;
        Simulator *simulator = simulator_new(speculation);
        g_autoptr(GError) error = NULL;
        if (!memory_stream_read(thread, simulator_take, simulator, &error))
            g_ptr_array_add(traces->profile->problems, g_strdup(error->message));
        simulator_finish(simulator);
    }
    progress_end();
    if (speculation->lacks_memory)
        say("%s is used only as far as %u MB of memory allow\nRaise --memory, or use a smaller input.",
            traces->folder->folder, machine.megabytes);
    if (died)
        say("a process in %s died, so its trace is used up to there", traces->folder->folder);
    speculation_rank(speculation);
    return speculation;
}
