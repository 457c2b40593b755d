#include "analysis/branches/module_counts.h"

#include "analysis/branches/machine_map.h"

static RoutineCounts *routine_counts_for(GPtrArray *counts_by_routine, const Routine *routine)
{
    if (!counts_by_routine->pdata[routine->index])
        counts_by_routine->pdata[routine->index] = routine_counts_new(routine);
    return counts_by_routine->pdata[routine->index];
}

static GPtrArray *counts_by_routine_of(const MachineCode *code, const GPtrArray *ranges)
{
    GPtrArray *counts_by_routine = g_ptr_array_new_with_free_func((GDestroyNotify)routine_counts_free);
    g_ptr_array_set_size(counts_by_routine, (gint)code->routines->len);
    for (guint i = 0; i < ranges->len; i++) {
        const FallThroughRange *range = ranges->pdata[i];
        if (range->routine)
            routine_counts_add(routine_counts_for(counts_by_routine, range->routine), range);
    }
    for (guint i = 0; i < ranges->len; i++) {
        const FallThroughRange *range = ranges->pdata[i];
        const Routine *next = code_routine_at(code, range->to);
        if (next)
            routine_counts_arrive(routine_counts_for(counts_by_routine, next), range->to);
    }
    return counts_by_routine;
}

static ModuleCounts count_module(const CodeModule *module, const GPtrArray *ranges, bool infers)
{
    const MachineCode *code = module->code;
    ModuleCounts result = {.module = module, .unit = unit_new(), .counts = counts_new()};
    g_autoptr(GPtrArray) counts_by_routine = counts_by_routine_of(code, ranges);
    for (guint i = 0; i < code->routines->len; i++) {
        const Routine *routine = code->routines->pdata[i];
        if (!routine->is_users)
            continue;
        result.inferred +=
            infers && counts_by_routine->pdata[i] ? routine_counts_infer(counts_by_routine->pdata[i]) : 0;
        RoutineCounts *routine_counts = routine_counts_for(counts_by_routine, routine);
        routine_counts_settle(routine_counts);
        g_ptr_array_add(result.unit->functions, machine_function_of(routine_counts, result.counts));
        g_clear_pointer(&counts_by_routine->pdata[i], routine_counts_free);
    }
    return result;
}

static void module_counts_clear(void *data)
{
    ModuleCounts *counts = data;
    g_clear_pointer(&counts->unit, unit_free);
    g_array_unref(counts->counts);
}

GArray *module_counts_of(const RangeCounter *counter, bool infers)
{
    const GPtrArray *modules = counter->ranges.modules->all;
    g_autoptr(GPtrArray) by_module = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < modules->len; i++)
        g_ptr_array_add(by_module, g_ptr_array_new());
    for (guint i = 0; i < counter->ranges.ranges->len; i++) {
        FallThroughRange *range = counter->ranges.ranges->pdata[i];
        if (range->module && range->times)
            g_ptr_array_add(by_module->pdata[range->module->number - 1], range);
    }

    GArray *results = g_array_new(false, false, sizeof(ModuleCounts));
    g_array_set_clear_func(results, module_counts_clear);
    for (guint i = 0; i < modules->len; i++) {
        CodeModule *module = modules->pdata[i];
        const GPtrArray *ranges = by_module->pdata[i];
        if (!ranges->len || !code_of_module(counter->ranges.modules, module))
            continue;
        const ModuleCounts counts = count_module(module, ranges, infers);
        g_array_append_val(results, counts);
    }
    return results;
}

void module_counts_measure(ModuleCounts *counted, const Profile *profile)
{
    g_autoptr(Project) project = project_new(profile);
    g_autoptr(Scope) scope = scope_new(project->functions, (ScopeOptions){0}, NULL);
    g_autoptr(GArray) files = file_counts_of(project->functions, scope);
    Totals totals = {0};
    for (guint i = 0; i < files->len; i++)
        totals_add_counts(&totals, &g_array_index(files, FileCounts, i));
    counted->functions = totals.kinds[KIND_FUNCTIONS];
    counted->lines = totals.kinds[KIND_LINES];
    counted->branches = totals.kinds[KIND_BRANCHES];
}
