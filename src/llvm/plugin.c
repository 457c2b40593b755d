/* The plugin's three passes: at the start of the pipeline, before the vectoriser, and at the end. */
#include "format/layout.h"
#include "llvm/bitcode.h"
#include "llvm/context.h"
#include "llvm/options.h"
#include "llvm/probes/insert.h"
#include "llvm/probes/lower.h"
#include "llvm/probes/promote.h"
#include "llvm/probes/tail_calls.h"
#include "llvm/probes/unit.h"
#include "llvm/shim/hooks.h"

#include <llvm-c/DebugInfo.h>

static GHashTable *read_source_graphs(const Ir *ir, Unit *unit, bool optimizing)
{
    GHashTable *graphs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_graph_free);
    for (EACH_FUNCTION(function, ir->module)) {
        SourceGraph *source = source_graph_read(ir, function, optimizing);
        if (source) {
            g_hash_table_insert(graphs, function, source);
            g_ptr_array_add(unit->functions, source->function);
        }
    }
    return graphs;
}

static void probe_function(const Ir *ir, LLVMValueRef function, const SourceGraph *source, bool optimizing)
{
    g_autoptr(ProbePlan) plan = plan_on_chords(source->function->numbering, source->frequencies,
                                               (const Edge *)source->ties->data, source->ties->len);
    probes_insert(ir, function, source, plan, optimizing);
}

bool hook_insert_probes(LLVMModuleRef module, bool optimizing)
{
    g_auto(Ir) ir = ir_of(module);
    g_autoptr(Unit) unit = unit_new();
    g_autoptr(GHashTable) graphs = read_source_graphs(&ir, unit, optimizing);
    if (options_strip_debug_info())
        LLVMStripModuleDebugInfo(module);
    if (!unit->functions->len)
        return true;

    contexts_set(module, graphs);
    g_autoptr(Bitcode) bitcode = bitcode_take(module, graphs);
    /* Names were kept to tell clang's own code from the user's. From here on they only cost time. */
    LLVMContextSetDiscardValueNames(ir.context, true);
    const uint64_t counter_bytes = layout_assign(unit);
    probes_admit_effects(module, graphs);
    for (EACH_FUNCTION(function, module)) {
        const SourceGraph *source = g_hash_table_lookup(graphs, function);
        if (source)
            probe_function(&ir, function, source, optimizing);
        else
            probes_pass_through(&ir, function);
    }
    g_hash_table_remove_all(graphs);
    marks_remove_notes(module);
    unit_emit(&ir, unit, counter_bytes);
    if (bitcode)
        bitcode_emit(module, bitcode, unit->id);
    return true;
}

bool hook_promote_counts(LLVMValueRef function, void *analyses)
{
    g_auto(Ir) ir = ir_of(LLVMGetGlobalParent(function));
    return unit_global(ir.module) && promote_counts(&ir, function, analyses);
}

bool hook_lower_probes(LLVMModuleRef module, bool optimizing)
{
    g_auto(Ir) ir = ir_of(module);
    if (!placeholders_are_declared(module))
        return false;
    if (optimizing)
        keep_deep_tail_calls(&ir);
    lower_probes(&ir);
    bracket_resolvers(&ir);
    return true;
}
