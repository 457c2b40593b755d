#include "analysis/branches/module_counts.h"

#include "analysis/branches/machine_map.h"

static Passage *passage_for(GPtrArray *passages, const Routine *routine)
{
    if (!passages->pdata[routine->index])
        passages->pdata[routine->index] = passage_new(routine);
    return passages->pdata[routine->index];
}

static GPtrArray *passages_of(const MachineCode *code, const GPtrArray *legs)
{
    GPtrArray *passages = g_ptr_array_new_with_free_func((GDestroyNotify)passage_free);
    g_ptr_array_set_size(passages, (gint)code->routines->len);
    for (guint i = 0; i < legs->len; i++) {
        const Leg *leg = legs->pdata[i];
        if (leg->routine)
            passage_add(passage_for(passages, leg->routine), leg);
    }
    for (guint i = 0; i < legs->len; i++) {
        const Leg *leg = legs->pdata[i];
        const Routine *next = code_routine_at(code, leg->to);
        if (next)
            passage_arrive(passage_for(passages, next), leg->to);
    }
    return passages;
}

static ModuleCounts count_module(const CodeModule *module, const GPtrArray *legs, bool infers)
{
    const MachineCode *code = module->code;
    ModuleCounts result = {.module = module, .unit = unit_new(), .counts = counts_new()};
    g_autoptr(GPtrArray) passages = passages_of(code, legs);
    for (guint i = 0; i < code->routines->len; i++) {
        const Routine *routine = code->routines->pdata[i];
        if (!routine->is_users)
            continue;
        result.inferred += infers && passages->pdata[i] ? passage_infer(passages->pdata[i]) : 0;
        Passage *passage = passage_for(passages, routine);
        passage_settle(passage);
        g_ptr_array_add(result.unit->functions, machine_function_of(passage, result.counts));
        g_clear_pointer(&passages->pdata[i], passage_free);
    }
    return result;
}

static void module_counts_clear(void *data)
{
    ModuleCounts *counts = data;
    g_clear_pointer(&counts->unit, unit_free);
    g_array_unref(counts->counts);
}

GArray *module_counts_of(const BranchTally *tally, bool infers)
{
    const GPtrArray *modules = tally->legs.modules->all;
    g_autoptr(GPtrArray) by_module = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < modules->len; i++)
        g_ptr_array_add(by_module, g_ptr_array_new());
    for (guint i = 0; i < tally->legs.legs->len; i++) {
        Leg *leg = tally->legs.legs->pdata[i];
        if (leg->module && leg->times)
            g_ptr_array_add(by_module->pdata[leg->module->number - 1], leg);
    }

    GArray *results = g_array_new(false, false, sizeof(ModuleCounts));
    g_array_set_clear_func(results, module_counts_clear);
    for (guint i = 0; i < modules->len; i++) {
        CodeModule *module = modules->pdata[i];
        const GPtrArray *legs = by_module->pdata[i];
        if (!legs->len || !code_of_module(tally->legs.modules, module))
            continue;
        const ModuleCounts counts = count_module(module, legs, infers);
        g_array_append_val(results, counts);
    }
    return results;
}

void module_counts_measure(ModuleCounts *counted, const Profile *profile)
{
    g_autoptr(Project) project = project_new(profile);
    g_autoptr(Scope) scope = scope_new(project->subjects, (ScopeOptions){0}, NULL);
    g_autoptr(GArray) files = file_counts_of(project->subjects, scope);
    Totals totals = {0};
    for (guint i = 0; i < files->len; i++)
        totals_add_counts(&totals, &g_array_index(files, FileCounts, i));
    counted->functions = totals.kinds[KIND_FUNCTIONS];
    counted->lines = totals.kinds[KIND_LINES];
    counted->branches = totals.kinds[KIND_BRANCHES];
}
