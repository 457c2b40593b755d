/* The plugin's passes: at the start of the pipeline or of the link, before the vectoriser, and at the end. */
#include "format/map/layout.h"
#include "mapping/options.h"
#include "mapping/outline.h"
#include "mapping/source_files.h"
#include "llvm/emit/placeholders.h"
#include "llvm/emit/unit.h"
#include "llvm/lower/asm_goto.h"
#include "llvm/modes/mode.h"
#include "llvm/probes/promote.h"
#include "llvm/shim/hooks.h"
#include "llvm/source/read_function.h"
#include "llvm/trace/trace.h"
#include "llvm/trace/turns.h"
#include "llvm/trace/whole_program.h"

#define DERIVED_MODE(...)
#define MODE(id, name, ...) extern const ModeSteps name##_mode;
#include "model/map/modes.def"
#undef MODE

static const ModeSteps *const modes[MODE_COUNT] = {
#define MODE(id, name, ...) [MODE_##id] = &name##_mode,
#include "model/map/modes.def"
};

/* What the first pass leaves for the last, which adds to the map before it writes it. */
static Compilation compilation;

static void read_functions(const Ir *ir, bool optimizing)
{
    compilation = (Compilation){
        .mode = modes[options_settings()->mode],
        .optimizing = optimizing,
        .unit = unit_new(),
        .graphs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_graph_discard),
    };
    for (EACH_FUNCTION(function, ir->module)) {
        SourceGraph *source = source_graph_read(ir, function, optimizing);
        if (source && compilation.mode->accepts && !compilation.mode->accepts(function, source)) {
            function_free(source->function);
            source_graph_discard(source);
        } else if (source) {
            g_hash_table_insert(compilation.graphs, function, source);
            g_ptr_array_add(compilation.unit->functions, source->function);
        }
    }
}

static void end_first_pass(void)
{
    g_clear_pointer(&compilation.graphs, g_hash_table_unref);
    g_clear_pointer(&compilation.guide, guide_free);
}

bool hook_wants_probes(void)
{
    return options_build(BUILDS_PROBES);
}

bool hook_is_deferred(void)
{
    return compilation.is_deferred;
}

void hook_optimize(LLVMModuleRef module, void *analyses)
{
    g_auto(Ir) ir = ir_of(module);
    read_functions(&ir, false);
    compilation.analyses = analyses;
    compilation.mode->start(&ir, &compilation);
    end_first_pass();
    release_unit(&compilation);
}

bool hook_insert_probes(LLVMModuleRef module, bool optimizing)
{
    /* In the linker, hook_link_traces has inserted them. */
    if (compilation.unit)
        return false;
    g_auto(Ir) ir = ir_of(module);
    read_functions(&ir, optimizing);
    g_autoptr(GPtrArray) outlines = outlines_take(compilation.unit);
    /* An outline counts while a unit names its file, which may be one that only #line or an option brings in. */
    for (guint i = 0; i < outlines->len; i++)
        g_ptr_array_add(source_files_read(), (void *)unit_first_file(outlines->pdata[i]));
    if (compilation.unit->functions->len) {
        compilation.mode->start(&ir, &compilation);
    } else {
        strip_unwanted_debug_info(&ir);
        /* What the user has excluded stays as clang makes it. */
        if (outlines->len || (source_main_file() && hook_wants_file(source_main_file(), false)))
            emit_unit(&ir, &compilation);
        release_unit(&compilation);
    }
    end_first_pass();
    for (guint i = 0; i < outlines->len; i++)
        unit_emit_outline(&ir, outlines->pdata[i]);
    return true;
}

bool hook_link_traces(LLVMModuleRef module)
{
    g_auto(Ir) ir = ir_of(module);
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    compilation.unit = whole_program_gather(&ir, functions);
    if (!compilation.unit)
        return false;
    hook_option("mode=trace");
    compilation.counter_bytes = layout_assign(compilation.unit);
    trace_instrument(&ir, compilation.unit, functions);
    return true;
}

bool hook_promote_counts(LLVMValueRef function, void *analyses)
{
    g_auto(Ir) ir = ir_of(LLVMGetGlobalParent(function));
    const Unit *unit = compilation.unit;
    if (!unit)
        return false;
    const bool gathered = unit->trace && gather_turns(&ir, function, analyses, unit->trace);
    const bool promotes = mode_info(unit_mode(unit))->counters != COUNTERS_NONE && options_use(TECHNIQUE_REGISTERS);
    return (promotes && promote_counts(&ir, function, analyses)) || gathered;
}

bool hook_lower_probes(LLVMModuleRef module, bool optimizing)
{
    g_auto(Ir) ir = ir_of(module);
    for (EACH_FUNCTION(function, module))
        if (!optimizing && function_is_probed(function))
            order_asm_goto_targets(function);
    compilation.optimizing = optimizing;
    modes[options_settings()->mode]->finish(&ir, &compilation);
    return true;
}
