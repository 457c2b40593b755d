/* The plugin's passes: at the start of the pipeline or of the link, before the vectoriser, and at the end. */
#include "format/layout.h"
#include "llvm/bitcode.h"
#include "llvm/context.h"
#include "llvm/guidance.h"
#include "llvm/lower/asm_goto.h"
#include "llvm/lower/breaks.h"
#include "llvm/lower/combine.h"
#include "llvm/lower/fuse.h"
#include "llvm/lower/lower.h"
#include "llvm/lower/tail_calls.h"
#include "llvm/memory/memory.h"
#include "llvm/optimize/optimize.h"
#include "llvm/options.h"
#include "llvm/probes/callees.h"
#include "llvm/probes/edges.h"
#include "llvm/probes/effects.h"
#include "llvm/probes/insert.h"
#include "llvm/probes/placeholders.h"
#include "llvm/probes/promote.h"
#include "llvm/probes/runtime.h"
#include "llvm/probes/targets.h"
#include "llvm/probes/unit.h"
#include "llvm/shim/hooks.h"
#include "llvm/source/outline.h"
#include "llvm/source_files.h"
#include "llvm/trace/sites.h"
#include "llvm/trace/trace.h"
#include "llvm/trace/turns.h"
#include "llvm/trace/whole_program.h"

#include <llvm-c/DebugInfo.h>

/* What the first pass leaves for the last, which adds to the map before it writes it. */
static struct {
    Unit *unit;
    Bitcode *bitcode;
    uint64_t counter_bytes;
    bool is_deferred; /* The rest is left to the linker. */
} pending;

static GHashTable *read_source_graphs(const Ir *ir, Unit *unit, bool optimizing)
{
    unit->has_patterns = true;
    GHashTable *graphs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_graph_free);
    for (EACH_FUNCTION(function, ir->module)) {
        SourceGraph *source = source_graph_read(ir, function, optimizing);
        if (source && options_settings()->mode == MODE_TRACE && !sites_can_follow(function, source)) {
            function_free(source->function);
            source_graph_free(source);
        } else if (source) {
            g_hash_table_insert(graphs, function, source);
            g_ptr_array_add(unit->functions, source->function);
        }
    }
    return graphs;
}

static void choose_scheme(LLVMValueRef function, SourceGraph *source, const Guide *guide)
{
    switch (options_settings()->mode) {
    case MODE_EDGES:
        edges_choose_scheme(source);
        break;
    case MODE_TARGETED:
        target_function(function, source, guide);
        break;
    case MODE_TRACE:
        /* A flight recorder drops most of its trace, so it counts paths as well. */
        source->function->scheme.mode = options_keep_frames() ? MODE_PATHS : MODE_TRACE;
        break;
    case MODE_MEMORY:
        source->function->scheme.mode = MODE_MEMORY;
        break;
    default:
        break;
    }
}

/* Chooses how each function is counted. Returns the size of the unit's counters. */
static uint64_t lay_out_counters(LLVMModuleRef module, Unit *unit, GHashTable *graphs, const Guide *guide)
{
    for (EACH_FUNCTION(function, module))
        if (g_hash_table_contains(graphs, function))
            choose_scheme(function, g_hash_table_lookup(graphs, function), guide);
    return layout_assign(unit);
}

static void probe_function(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const Guide *guide,
                           const Callees *callees, bool optimizing)
{
    const Mode scheme = source->function->scheme.mode;
    g_autoptr(GHashTable) places = places_new();
    if (options_settings()->mode == MODE_TRACE)
        sites_leave(ir, function, source, guide, places, optimizing);
    if (scheme == MODE_EDGES) {
        edges_insert(ir, function, source, places);
    } else if (scheme != MODE_TRACE) {
        g_autoptr(GArray) loops = find_obvious_loops(source, scheme == MODE_TARGETED ? guide : NULL, callees);
        probes_insert(ir, function, source, loops, places, optimizing);
    }
}

static void probe_functions(const Ir *ir, GHashTable *graphs, const Guide *guide, bool optimizing)
{
    g_autoptr(CallTable) calls = call_table_new();
    g_autoptr(GHashTable) come_back = g_hash_table_new(NULL, NULL);
    call_table_add(calls, pending.unit);
    if (options_settings()->counts_callees)
        callees_insert(ir, graphs);
    probes_admit_effects(ir->module, graphs);
    for (EACH_FUNCTION(function, ir->module)) {
        const SourceGraph *source = g_hash_table_lookup(graphs, function);
        if (source)
            probe_function(ir, function, source, guide, &(Callees){calls, come_back}, optimizing);
        else
            probes_pass_through(ir, function);
    }
}

/* The wrapper asks for line tables even when the user has not. */
static void strip_unwanted_debug_info(LLVMModuleRef module)
{
    if (options_strip_debug_info())
        LLVMStripModuleDebugInfo(module);
}

/* Frees the graphs, and returns the Function of each. */
static GHashTable *take_functions(GHashTable *graphs)
{
    GHashTable *functions = g_hash_table_new(NULL, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, graphs);
    for (void *self = NULL, *source = NULL; g_hash_table_iter_next(&iterator, &self, &source);)
        g_hash_table_insert(functions, self, ((SourceGraph *)source)->function);
    g_hash_table_remove_all(graphs);
    return functions;
}

static void emit_unit(const Ir *ir, Unit *unit, Bitcode *bitcode, uint64_t counter_bytes)
{
    if (!unit->files->len)
        unit_read_files(unit);
    unit_emit(ir, unit, counter_bytes);
    if (bitcode)
        bitcode_emit(ir->module, bitcode, unit->id);
}

static void leave_to_linker(const Ir *ir, GHashTable *functions)
{
    g_autoptr(Unit) unit = g_steal_pointer(&pending.unit);
    g_autoptr(Bitcode) bitcode = g_steal_pointer(&pending.bitcode);
    emit_unit(ir, unit, bitcode, pending.counter_bytes);
    whole_program_defer(ir, unit, functions);
    pending.is_deferred = true;
}

/* These probes are plain calls, so there is nothing to lower. */
static void log_memory(const Ir *ir, Unit *unit, GHashTable *graphs)
{
    contexts_set(ir->module, graphs);
    const uint64_t counter_bytes = lay_out_counters(ir->module, unit, graphs, NULL);
    probes_admit_effects(ir->module, graphs);
    g_autoptr(GHashTable) functions = take_functions(graphs);
    marks_remove_notes(ir->module);
    memory_instrument(ir, unit, functions);
    strip_unwanted_debug_info(ir->module);
    emit_unit(ir, unit, NULL, counter_bytes);
    memory_link_to_unit(ir);
    bracket_resolvers(ir);
}

/* Every other mode leaves placeholders, and the unit pending. */
static void insert_placeholders(const Ir *ir, GHashTable *graphs, bool optimizing)
{
    const bool traces = options_settings()->mode == MODE_TRACE;
    strip_unwanted_debug_info(ir->module);
    contexts_set(ir->module, graphs);
    pending.bitcode = bitcode_take(ir->module, graphs);
    /* Names were kept to tell clang's own code from the user's. From here on they only cost time. */
    LLVMContextSetDiscardValueNames(ir->context, true);

    g_autoptr(Guide) guide =
        guidance_read(ir->module, pending.unit, traces ? "gets probes by guesswork" : "gets full probes");
    pending.counter_bytes = lay_out_counters(ir->module, pending.unit, graphs, guide);
    probe_functions(ir, graphs, guide, optimizing);

    g_autoptr(GHashTable) functions = take_functions(graphs);
    marks_remove_notes(ir->module);
    if (optimizing && options_wait_for_linker() && whole_program_can_defer(ir))
        leave_to_linker(ir, functions);
    else if (traces)
        trace_instrument(ir, pending.unit, functions);
}

bool hook_wants_probes(void)
{
    return options_settings()->mode != MODE_OPTIMIZE;
}

bool hook_is_deferred(void)
{
    return pending.is_deferred;
}

bool hook_link_traces(LLVMModuleRef module)
{
    g_auto(Ir) ir = ir_of(module);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    pending.unit = whole_program_gather(&ir, functions);
    if (!pending.unit)
        return false;
    hook_option("mode=trace");
    pending.counter_bytes = layout_assign(pending.unit);
    trace_instrument(&ir, pending.unit, functions);
    return true;
}

void hook_optimize(LLVMModuleRef module, void *analyses)
{
    g_auto(Ir) ir = ir_of(module);
    g_autoptr(Unit) unit = unit_new();
    g_autoptr(GHashTable) graphs = read_source_graphs(&ir, unit, false);
    g_autoptr(Guide) guide = guidance_read(module, unit, "is compiled as usual");
    if (guide && !analyses && unit->functions->len)
        shim_note("--footpath-mode=optimize does nothing without -O2 or the like");
    optimize_module(&ir, graphs, guide, analyses);
    marks_remove_notes(module);
    strip_unwanted_debug_info(module);
}

bool hook_insert_probes(LLVMModuleRef module, bool optimizing)
{
    g_auto(Ir) ir = ir_of(module);
    g_autoptr(Unit) unit = unit_new();
    g_autoptr(GHashTable) graphs = read_source_graphs(&ir, unit, optimizing);
    g_autoptr(GPtrArray) outlines = outlines_take(unit);
    /* An outline counts while a unit names its file, which may be one that only #line or an option brings in. */
    for (guint i = 0; i < outlines->len; i++)
        g_ptr_array_add(source_files_read(), (void *)unit_first_file(outlines->pdata[i]));
    if (!unit->functions->len) {
        strip_unwanted_debug_info(module);
        /* What the user has excluded stays as clang makes it. */
        if (outlines->len || (source_main_file() && hook_wants_file(source_main_file(), false)))
            emit_unit(&ir, unit, NULL, 0);
    } else if (options_settings()->mode == MODE_MEMORY) {
        log_memory(&ir, unit, graphs);
    } else {
        pending.unit = g_steal_pointer(&unit);
        insert_placeholders(&ir, graphs, optimizing);
    }
    for (guint i = 0; i < outlines->len; i++)
        unit_emit_outline(&ir, outlines->pdata[i]);
    return true;
}

bool hook_promote_counts(LLVMValueRef function, void *analyses)
{
    g_auto(Ir) ir = ir_of(LLVMGetGlobalParent(function));
    if (!pending.unit)
        return false;
    const bool gathered = pending.unit->trace && gather_turns(&ir, function, analyses, pending.unit->trace);
    return (unit_mode(pending.unit) != MODE_TRACE && promote_counts(&ir, function, analyses)) || gathered;
}

/* Returns the size of the unit's counters, with those that it adds. */
static uint64_t merge_counts(const Ir *ir, Unit *unit, uint64_t counter_bytes)
{
    g_auto(Fuser) fuser = fuser_new(unit, counter_bytes);
    for (EACH_FUNCTION(function, ir->module)) {
        combine_counts(ir, function);
        fuse_counts(&fuser, ir, function);
    }
    return fuser.counter_bytes;
}

bool hook_lower_probes(LLVMModuleRef module, bool optimizing)
{
    g_auto(Ir) ir = ir_of(module);
    g_autoptr(Unit) unit = g_steal_pointer(&pending.unit);
    g_autoptr(Bitcode) bitcode = g_steal_pointer(&pending.bitcode);
    for (EACH_FUNCTION(function, module))
        if (!optimizing && function_is_probed(function))
            order_asm_goto_targets(function);
    if (optimizing && options_settings()->mode == MODE_MEMORY) {
        for (EACH_FUNCTION(function, module))
            if (function_is_probed(function))
                insert_breaks(&ir, function);
        return true;
    }
    if (!unit)
        return !optimizing;
    if (optimizing)
        keep_deep_tail_calls(&ir);
    emit_unit(&ir, unit, bitcode, optimizing ? merge_counts(&ir, unit, pending.counter_bytes) : pending.counter_bytes);
    lower_probes(&ir, optimizing);
    bracket_resolvers(&ir);
    return true;
}
