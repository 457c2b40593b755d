#include "llvm/emit/code_table.h"

#include "format/map/layout.h"
#include "mapping/options.h"
#include "mapping/source_graph.h"
#include "llvm/emit/unit.h"
#include "llvm/shim/hooks.h"

#include <llvm-c/DebugInfo.h>

/* A CodeScope by subprogram. It is needed again after the last pass. */
static GHashTable *scopes;

void code_table_begin(const Unit *unit, GHashTable *graphs)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < unit->functions->len; i++)
        g_hash_table_insert(indices, unit->functions->pdata[i], GUINT_TO_POINTER(i));
    scopes = g_hash_table_new(NULL, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, graphs);
    for (void *self = NULL, *source = NULL; g_hash_table_iter_next(&iterator, &self, &source);) {
        const Function *function = ((const SourceGraph *)source)->function;
        const CodeScope scope = {
            .is_hashed = function->layout.bucket_bits != 0,
            .function = GPOINTER_TO_UINT(g_hash_table_lookup(indices, function)),
            .first_counter = (uint32_t)(function->layout.counter_offset / sizeof(uint64_t)),
            .counter_count = (uint32_t)(layout_counter_bytes(function) / sizeof(uint64_t)),
        };
        if (LLVMGetSubprogram(self))
            g_hash_table_insert(scopes, LLVMGetSubprogram(self), g_memdup2(&scope, sizeof scope));
    }
}

void code_table_finish(const Ir *ir, uint64_t own_bytes)
{
    if (options_strip_debug_info())
        shim_hide_debug_info(ir->module);
    shim_watch_machine_code(unit_constructor(ir->module));
    shim_write_code_table(LLVMConstIntGetZExtValue(unit_id(ir->module)), (uint32_t)(own_bytes / sizeof(uint64_t)));
}

const CodeScope *hook_code_scope(LLVMMetadataRef subprogram)
{
    return g_hash_table_lookup(scopes, subprogram);
}
