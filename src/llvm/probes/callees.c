#include "llvm/probes/callees.h"

#include "abi/probe.h"
#include "mapping/source_graph.h"
#include "llvm/emit/placeholders.h"
#include "llvm/source/steps.h"

#include <llvm-c/Comdat.h>

/* The linker may discard a comdat, and with it what is local to it. */
static bool may_be_target(LLVMValueRef function)
{
    const LLVMLinkage linkage = LLVMGetLinkage(function);
    return !is_defined_elsewhere(function) && !(linkage == LLVMInternalLinkage && LLVMGetComdat(function)) &&
           (linkage == LLVMExternalLinkage || is_address_taken(function));
}

/* An array of ProbeCallee, for the functions of one type. */
static LLVMValueRef new_table(const Ir *ir, LLVMTypeRef type)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    LLVMTypeRef row = LLVMStructTypeInContext(ir->context, (LLVMTypeRef[]){ir->pointer, ir->word}, 2, false);
    for (EACH_FUNCTION(function, ir->module)) {
        if (LLVMGlobalGetValueType(function) != type || !may_be_target(function))
            continue;
        LLVMValueRef fields[] = {function, ir_word(ir, callee_id(name_of(function)))};
        g_ptr_array_add(rows, LLVMConstStructInContext(ir->context, fields, 2, false));
    }
    g_ptr_array_add(rows, LLVMConstNull(row));
    LLVMValueRef table =
        ir_global(ir, "footpath.callees", LLVMConstArray2(row, (LLVMValueRef *)rows->pdata, rows->len));
    LLVMSetGlobalConstant(table, true);
    return table;
}

static void insert_probe(const Ir *ir, const SourceGraph *source, NodeId node, GHashTable *tables)
{
    LLVMValueRef call = source->vertices[node]->anchor;
    LLVMTypeRef type = LLVMGetCalledFunctionType(call);
    if (!g_hash_table_contains(tables, type))
        g_hash_table_insert(tables, type, new_table(ir, type));
    LLVMValueRef arguments[] = {ir_word(ir, callee_key(source->function->layout.counter_offset, node)),
                                LLVMGetCalledValue(call), g_hash_table_lookup(tables, type)};
    ir_before(ir, call);
    placeholder_insert(ir, PLACEHOLDER_CALLEE, arguments, G_N_ELEMENTS(arguments));
}

static void insert_size_probes(const Ir *ir, LLVMValueRef function, const SourceGraph *source)
{
    g_autoptr(GPtrArray) calls = sized_calls_in(function);
    for (guint i = 0; i < calls->len; i++) {
        ir_before(ir, calls->pdata[i]);
        LLVMValueRef arguments[] = {
            ir_word(ir, callee_key(source->function->layout.counter_offset, SIZES_SITE)), ir_word(ir, i),
            LLVMBuildZExtOrBitCast(ir->builder, LLVMGetOperand(calls->pdata[i], SIZE_OPERAND), ir->word, "")};
        placeholder_insert(ir, PLACEHOLDER_SIZE, arguments, G_N_ELEMENTS(arguments));
    }
}

void callees_insert(const Ir *ir, GHashTable *graphs)
{
    g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
    for (EACH_FUNCTION(function, ir->module)) {
        const SourceGraph *source = g_hash_table_lookup(graphs, function);
        for (NodeId node = 0; source && node < source->function->graph->node_count; node++)
            if (vertex_calls_pointer(source->vertices[node]) && source->function->steps[node].site == node)
                insert_probe(ir, source, node, tables);
        if (source)
            insert_size_probes(ir, function, source);
    }
}
