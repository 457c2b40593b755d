/* The memory mode. Its probes are plain calls, so there is nothing to lower. */
#include "llvm/memory/memory.h"
#include "llvm/emit/context.h"
#include "llvm/emit/placeholders.h"
#include "llvm/emit/runtime.h"
#include "llvm/lower/breaks.h"
#include "llvm/modes/mode.h"
#include "llvm/probes/effects.h"

static void start(const Ir *ir, Compilation *compilation)
{
    contexts_set(ir->module, compilation->graphs);
    lay_out_counters(ir, compilation);
    probes_admit_effects(ir->module, compilation->graphs);
    g_autoptr(GHashTable) functions = take_functions(ir, compilation);
    memory_instrument(ir, compilation->unit, functions);
    strip_unwanted_debug_info(ir);
    emit_unit(ir, compilation);
    memory_link_to_unit(ir);
    bracket_resolvers(ir);
    release_unit(compilation);
}

static void finish(const Ir *ir, Compilation *compilation)
{
    for (EACH_FUNCTION(function, ir->module))
        if (compilation->optimizing && function_is_probed(function))
            insert_breaks(ir, function);
}

const ModeSteps memory_mode = {.start = start, .finish = finish};
