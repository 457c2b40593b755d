#include "llvm/modes/mode.h"

#include "format/map/layout.h"
#include "mapping/guidance.h"
#include "mapping/options.h"
#include "mapping/source_files.h"
#include "mapping/targets.h"
#include "llvm/emit/bitcode.h"
#include "llvm/emit/code_table.h"
#include "llvm/emit/context.h"
#include "llvm/emit/runtime.h"
#include "llvm/emit/unit.h"
#include "llvm/frames/fault_records.h"
#include "llvm/frames/region.h"
#include "llvm/lower/combine.h"
#include "llvm/lower/fuse.h"
#include "llvm/lower/lower.h"
#include "llvm/lower/tail_calls.h"
#include "llvm/probes/callees.h"
#include "llvm/probes/effects.h"
#include "llvm/probes/insert.h"
#include "llvm/source/read_marks.h"

#include <llvm-c/DebugInfo.h>

void read_guide(const Ir *ir, Compilation *compilation)
{
    g_autoptr(GError) error = NULL;
    compilation->guide = guidance_read(&error);
    if (error)
        shim_fail(ir->module, error->message);
    g_autofree char *names = compilation->guide ? guidance_mismatches(compilation->guide, compilation->unit) : NULL;
    if (!names)
        return;
    size_t length = 0;
    g_autofree char *note =
        g_strdup_printf("%s: what does not match the profile %s %s: %s", LLVMGetSourceFileName(ir->module, &length),
                        options_settings()->profile, compilation->mode->without_guide, names);
    shim_note(note);
}

void lay_out_counters(const Ir *ir, Compilation *compilation)
{
    for (EACH_FUNCTION(function, ir->module)) {
        SourceGraph *source = g_hash_table_lookup(compilation->graphs, function);
        if (source)
            source->function->scheme.mode = options_settings()->mode;
        if (source && compilation->mode->choose_scheme)
            compilation->mode->choose_scheme(function, source, compilation->guide);
    }
    compilation->counter_bytes = layout_assign(compilation->unit);
}

void strip_unwanted_debug_info(const Ir *ir)
{
    if (options_strip_debug_info())
        LLVMStripModuleDebugInfo(ir->module);
}

GHashTable *take_functions(const Ir *ir, Compilation *compilation)
{
    GHashTable *functions = g_hash_table_new(NULL, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, compilation->graphs);
    for (void *self = NULL, *source = NULL; g_hash_table_iter_next(&iterator, &self, &source);)
        g_hash_table_insert(functions, self, ((SourceGraph *)source)->function);
    g_hash_table_remove_all(compilation->graphs);
    marks_remove_notes(ir->module);
    return functions;
}

void emit_unit(const Ir *ir, const Compilation *compilation)
{
    if (!compilation->unit->files->len)
        unit_read_files(compilation->unit, options_renames());
    unit_emit(ir, compilation->unit, compilation->counter_bytes);
    if (compilation->bitcode)
        bitcode_emit(ir->module, compilation->bitcode, compilation->unit->id);
}

void release_unit(Compilation *compilation)
{
    g_clear_pointer(&compilation->unit, unit_free);
    g_clear_pointer(&compilation->bitcode, bitcode_free);
    g_clear_pointer(&compilation->locations, site_locations_free);
}

void probe_paths(const Ir *ir, const Compilation *compilation, LLVMValueRef function, Places *places)
{
    g_autoptr(GArray) no_loops = g_array_new(false, false, sizeof(ObviousLoop));
    probes_insert(ir, function, g_hash_table_lookup(compilation->graphs, function), no_loops, places,
                  !compilation->optimizing ? MARKS_STATEMENTS
                  : compilation->locations ? MARKS_LOOPS
                                           : MARKS_ENTRIES_AND_LOOPS);
}

void probe_functions(const Ir *ir, Compilation *compilation)
{
    compilation->has_code_table =
        options_build(BUILDS_FRAMES) && !options_build(BUILDS_TOKENS) && fault_records_fit(ir->module);
    if (!compilation->has_code_table)
        strip_unwanted_debug_info(ir);
    else if (compilation->optimizing && options_use(TECHNIQUE_FAULT_TABLE))
        compilation->locations = site_locations_new();
    contexts_set(ir->module, compilation->graphs);
    compilation->bitcode = bitcode_take(ir->module, compilation->graphs);
    /* Names were kept to tell clang's own code from the user's. From here on they only cost time. */
    LLVMContextSetDiscardValueNames(ir->context, true);
    read_guide(ir, compilation);
    lay_out_counters(ir, compilation);
    if (compilation->has_code_table)
        code_table_begin(compilation->unit, compilation->graphs);
    if (options_settings()->counts_callees)
        callees_insert(ir, compilation->graphs);
    probes_admit_effects(ir->module, compilation->graphs);
    for (EACH_FUNCTION(function, ir->module)) {
        g_autoptr(GHashTable) places = places_new();
        const SourceGraph *source = g_hash_table_lookup(compilation->graphs, function);
        if (source && compilation->locations)
            site_locations_add(compilation->locations, function, source);
        if (source)
            compilation->mode->probe(ir, compilation, function, places);
        else
            probes_pass_through(ir, function);
    }
}

void insert_placeholders(const Ir *ir, Compilation *compilation)
{
    probe_functions(ir, compilation);
    g_hash_table_unref(take_functions(ir, compilation));
}

static void merge_counts(const Ir *ir, Compilation *compilation)
{
    g_auto(Fuser) fuser = fuser_new(compilation->unit, compilation->counter_bytes);
    for (EACH_FUNCTION(function, ir->module)) {
        combine_counts(ir, function);
        fuse_counts(&fuser, ir, function);
    }
    compilation->counter_bytes = fuser.counter_bytes;
}

static FaultSites *find_fault_sites(const Ir *ir, const Compilation *compilation)
{
    FaultSites *faults = fault_sites_new(compilation->locations, compilation->unit);
    for (EACH_FUNCTION(function, ir->module)) {
        if (LLVMIsDeclaration(function))
            continue;
        if (options_use(TECHNIQUE_LATE_FRAMES))
            region_separate_return(function);
        fault_sites_add(faults, ir, function);
    }
    return faults;
}

void lower_placeholders(const Ir *ir, Compilation *compilation)
{
    if (!compilation->unit)
        return;
    g_autoptr(FaultSites) faults = compilation->locations ? find_fault_sites(ir, compilation) : NULL;
    const uint64_t own_bytes = compilation->counter_bytes;
    if (compilation->optimizing)
        keep_deep_tail_calls(ir);
    if (compilation->optimizing && options_use(TECHNIQUE_SHARED_COUNTS))
        merge_counts(ir, compilation);
    emit_unit(ir, compilation);
    lower_probes(ir, compilation->optimizing, faults);
    if (compilation->has_code_table)
        code_table_finish(ir, own_bytes);
    if (faults)
        fault_records_finish(ir);
    bracket_resolvers(ir);
    release_unit(compilation);
}
