/* The trace mode: tokens from which the whole run can be regenerated. */
#include "llvm/trace/trace.h"
#include "mapping/options.h"
#include "llvm/modes/mode.h"
#include "llvm/trace/sites.h"
#include "llvm/trace/whole_program.h"

static void choose_counting(LLVMValueRef function G_GNUC_UNUSED, SourceGraph *source, const Guide *guide G_GNUC_UNUSED)
{
    if (options_settings()->is_flight_recorder)
        source->function->scheme.mode = MODE_PATHS;
}

static void probe_sites(const Ir *ir, const Compilation *compilation, LLVMValueRef function, Places *places)
{
    sites_leave(ir, function, g_hash_table_lookup(compilation->graphs, function), compilation->guide, places,
                compilation->optimizing);
    if (options_settings()->is_flight_recorder)
        probe_paths(ir, compilation, function, places);
}

static void start(const Ir *ir, Compilation *compilation)
{
    probe_functions(ir, compilation);
    g_autoptr(GHashTable) functions = take_functions(ir, compilation);
    compilation->is_deferred = compilation->optimizing && options_wait_for_linker() && whole_program_can_defer(ir);
    if (compilation->is_deferred) {
        emit_unit(ir, compilation);
        whole_program_defer(ir, compilation->unit, functions);
        release_unit(compilation);
    } else {
        trace_instrument(ir, compilation->unit, functions);
    }
}

const ModeSteps trace_mode = {start,           lower_placeholders, sites_can_follow,
                              choose_counting, probe_sites,        "gets probes by guesswork"};
