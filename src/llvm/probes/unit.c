#include "llvm/probes/unit.h"

#include "abi/probe.h"
#include "format/map_file.h"
#include "format/source.h"
#include "llvm/options.h"
#include "llvm/probes/runtime.h"
#include "llvm/source_files.h"

#define UNIT_NAME "footpath.unit"

/* An edit to a header without functions still makes this unit out of date. */
void unit_read_files(Unit *unit)
{
    unit_read_sources(unit, source_files_read());
    unit_rename_files(unit, options_renames());
}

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
        LLVMAddFunction(ir->module, "footpath.register", LLVMFunctionType(ir->nothing, NULL, 0, false));
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(function, "nounwind");
    LLVMPositionBuilderAtEnd(ir->builder, LLVMAppendBasicBlockInContext(ir->context, function, ""));
    LLVMSetCurrentDebugLocation2(ir->builder, NULL);
    call_runtime(ir, "footpath_enter", &unit, 1);
    LLVMBuildRetVoid(ir->builder);
    shim_add_constructor(ir->module, function, 1);
}

void unit_emit(const Ir *ir, Unit *unit, uint64_t counter_bytes)
{
    map_file_encode(unit);
    size_t map_bytes = 0;
    const char *bytes = g_bytes_get_data(unit->encoded, &map_bytes);
    LLVMValueRef map = add_to_section(
        ir, "footpath.map", LLVMConstStringInContext2(ir->context, bytes, map_bytes, true), PROBE_MAP_SECTION);
    LLVMSetGlobalConstant(map, true);

    LLVMValueRef fields[sizeof(ProbeUnit) / sizeof(uint64_t)] = {
        ir_word(ir, 0),
        ir_word(ir, unit->id),
        ir_word(ir, counter_bytes),
        map,
        ir_word(ir, map_bytes),
        section_bound(ir, "__start_" PROBE_UNIT_SECTION),
        section_bound(ir, "__stop_" PROBE_UNIT_SECTION),
    };
    LLVMValueRef value = LLVMConstStructInContext(ir->context, fields, G_N_ELEMENTS(fields), false);
    add_constructor(ir, add_to_section(ir, UNIT_NAME, value, PROBE_UNIT_SECTION));
}

LLVMValueRef unit_global(LLVMModuleRef module)
{
    return LLVMGetNamedGlobal(module, UNIT_NAME);
}

LLVMValueRef unit_id(LLVMModuleRef module)
{
    return LLVMGetAggregateElement(LLVMGetInitializer(unit_global(module)), offsetof(ProbeUnit, id) / sizeof(uint64_t));
}
