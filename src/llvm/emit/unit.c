#include "llvm/emit/unit.h"

#include "abi/probe.h"
#include "abi/samples.h"
#include "format/map/map_file.h"
#include "format/source.h"
#include "mapping/options.h"
#include "llvm/emit/runtime.h"

#include <llvm-c/Comdat.h>

#define UNIT_NAME "footpath.unit"
#define CONSTRUCTOR_NAME "footpath.register"

static LLVMValueRef add_to_section(const Ir *ir, const char *name, LLVMValueRef value, const char *section)
{
    LLVMValueRef global = ir_global(ir, name, value);
    LLVMSetSection(global, section);
    LLVMSetAlignment(global, sizeof(uint64_t));
    shim_keep_global(ir->module, global);
    return global;
}

static LLVMValueRef section_bound(const Ir *ir, const char *name)
{
    LLVMValueRef bound = LLVMGetNamedGlobal(ir->module, name);
    bound = bound ? bound : LLVMAddGlobal(ir->module, ir->byte, name);
    LLVMSetVisibility(bound, LLVMHiddenVisibility);
    return bound;
}

/* Probes would register the unit too, but this way the data knows of code that never ran. */
static void add_constructor(const Ir *ir, LLVMValueRef unit)
{
    LLVMValueRef function =
        LLVMAddFunction(ir->module, CONSTRUCTOR_NAME, LLVMFunctionType(ir->nothing, NULL, 0, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "nounwind");
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    call_runtime(ir, "footpath2_register", &unit, 1);
    const Metric metric = options_settings()->metric;
    LLVMValueRef wanted = ir_word(ir, 1U << metric | (metric == METRIC_TIME ? SAMPLE_WAITS : 0));
    if (metric != METRIC_NONE)
        call_runtime(ir, "footpath2_sample", &wanted, 1);
    LLVMBuildRetVoid(ir->builder);
    shim_add_constructor(ir->module, function, 1);
}

/* Returns the ProbeUnit. */
static LLVMValueRef add_globals(const Ir *ir, const Unit *unit, const char *name, const char *map_name,
                                uint64_t counter_bytes)
{
    size_t map_bytes = 0;
    const char *bytes = g_bytes_get_data(unit->encoded, &map_bytes);
    LLVMValueRef map =
        add_to_section(ir, map_name, LLVMConstStringInContext2(ir->context, bytes, map_bytes, true), PROBE_MAP_SECTION);
    LLVMSetGlobalConstant(map, true);

    LLVMValueRef fields[sizeof(ProbeUnit) / sizeof(uint64_t)] = {
        ir_word(ir, offsetof(ProbeThread, no_counters)),
        ir_word(ir, unit->id),
        ir_word(ir, counter_bytes),
        map,
        ir_word(ir, map_bytes),
        section_bound(ir, "__start_" PROBE_UNIT_SECTION),
        section_bound(ir, "__stop_" PROBE_UNIT_SECTION),
    };
    LLVMValueRef value = LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), false);
    return add_to_section(ir, name, value, PROBE_UNIT_SECTION);
}

/* Without functions it runs nothing and needs no runtime; the other units of its program register it. */
void unit_emit(const Ir *ir, Unit *unit, uint64_t counter_bytes)
{
    map_file_encode(unit);
    LLVMValueRef global = add_globals(ir, unit, UNIT_NAME, "footpath.map", counter_bytes);
    if (unit->functions->len)
        add_constructor(ir, global);
}

void unit_emit_outline(const Ir *ir, Unit *unit)
{
    unit_read_sources(unit, NULL);
    unit_rename_files(unit, options_renames());
    map_file_encode(unit);
    g_autofree char *name = g_strdup_printf("footpath_outline.%" G_GINT64_MODIFIER "x", unit->id),
                    *map_name = g_strconcat(name, ".map", NULL);
    LLVMValueRef global = add_globals(ir, unit, name, map_name, 0);
    LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    LLVMSetComdat(global, LLVMGetOrInsertComdat(ir->module, name));
    LLVMSetComdat(LLVMGetNamedGlobal(ir->module, map_name), LLVMGetComdat(global));
}

LLVMValueRef unit_global(LLVMModuleRef module)
{
    return LLVMGetNamedGlobal(module, UNIT_NAME);
}

LLVMValueRef unit_id(LLVMModuleRef module)
{
    return LLVMGetAggregateElement(LLVMGetInitializer(unit_global(module)), offsetof(ProbeUnit, id) / sizeof(uint64_t));
}

LLVMValueRef unit_constructor(LLVMModuleRef module)
{
    return LLVMGetNamedFunction(module, CONSTRUCTOR_NAME);
}
