#include "llvm/emit/code_table.h"

#include "format/map/layout.h"
#include "mapping/options.h"
#include "mapping/source_graph.h"
#include "llvm/emit/unit.h"
#include "llvm/shim/hooks.h"

#include <llvm-c/DebugInfo.h>

/* A CodeScope by subprogram, and by its hash for copies. They are needed again after the last pass. */
static GHashTable *scopes, *scopes_of_copies;

void code_table_begin(const Unit *unit, GHashTable *graphs)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < unit->functions->len; i++)
        g_hash_table_insert(indices, unit->functions->pdata[i], GUINT_TO_POINTER(i));
    scopes = g_hash_table_new(NULL, NULL);
    scopes_of_copies = g_hash_table_new(NULL, NULL);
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
        LLVMMetadataRef subprogram = LLVMGetSubprogram(self);
        if (!subprogram)
            continue;
        CodeScope *kept = g_memdup2(&scope, sizeof scope);
        void *hash = GSIZE_TO_POINTER(shim_subprogram_hash(subprogram));
        g_hash_table_insert(scopes, subprogram, kept);
        g_hash_table_insert(scopes_of_copies, hash, g_hash_table_contains(scopes_of_copies, hash) ? NULL : kept);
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
    const CodeScope *own = g_hash_table_lookup(scopes, subprogram);
    return own ? own : g_hash_table_lookup(scopes_of_copies, GSIZE_TO_POINTER(shim_subprogram_hash(subprogram)));
}
