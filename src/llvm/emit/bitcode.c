#include "llvm/emit/bitcode.h"

#include "base/file_names.h"
#include "mapping/options.h"
#include "mapping/source_files.h"
#include "mapping/source_graph.h"
#include "llvm/emit/sanitizer_checks.h"
#include "llvm/source/read_marks.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

/* What the front end has said so far. */
static Bitcode *described(void)
{
    static Bitcode *bitcode;
    if (!bitcode) {
        bitcode = g_new0(Bitcode, 1);
        bitcode->declarations = declarations_new();
        bitcode->jump_labels = g_array_new(false, false, sizeof(JumpLabel));
        bitcode->flags = g_new0(char *, 1);
    }
    return bitcode;
}

void hook_type(TypeKind kind, uint64_t size, const char *spelling, uint32_t element, uint32_t traits)
{
    declarations_add_type(described()->declarations, kind, size, spelling, element, traits);
}

void hook_field(const char *name, uint64_t offset, uint32_t type)
{
    declarations_add_field(described()->declarations, name, offset, type);
}

void hook_symbol(const char *symbol, const char *name, uint32_t type)
{
    declarations_add_symbol(described()->declarations, symbol, name, type);
}

void hook_language(bool is_cxx)
{
    described()->main_file = g_strdup(source_main_file() ? renames_apply(options_renames(), source_main_file()) : "");
    described()->is_cxx = is_cxx;
}

void hook_flag(const char *flag, const char *value)
{
    g_autofree char *folder =
        IS_ONE_OF(flag, "-I", "-isystem", "-include") ? g_strconcat(source_path(value), "/.", NULL) : NULL;
    g_autofree char *moved = folder ? g_path_get_dirname(renames_apply(options_renames(), folder)) : NULL;
    g_autofree char *whole = g_strconcat(flag, moved ? moved : value, NULL);
    if (!g_str_has_prefix(value, "__GCC_HAVE_"))
        patterns_add(&described()->flags, whole);
}

static void add_jump_labels(GArray *jump_labels, LLVMValueRef function, const SourceGraph *source)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (EACH_BLOCK(block, function))
        g_hash_table_insert(numbers, block, GUINT_TO_POINTER(g_hash_table_size(numbers)));
    const Graph *graph = source->function->graph;
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Vertex *vertex = source->vertices[node];
        const StepKind kind = vertex->step.kind;
        const uint32_t choices = graph_out_degree(graph, node) > 1 ? graph_out_degree(graph, node) : 0;
        for (uint32_t i = 0; i < choices + (kind == STEP_LOOP_END || kind == STEP_DEAD_END); i++) {
            const BlockEdge edge = choices ? g_array_index(vertex->links, Link, i).edge : vertex->last_edge;
            const JumpLabel sign = {source->function->fingerprint,
                                    choices                 ? JUMP_CHOICE
                                    : kind == STEP_LOOP_END ? JUMP_BACK_EDGE
                                                            : JUMP_DEAD_END,
                                    GPOINTER_TO_UINT(g_hash_table_lookup(numbers, edge.from)),
                                    GPOINTER_TO_UINT(g_hash_table_lookup(numbers, edge.to)),
                                    choices ? graph->first_edge[node] + i : source->function->steps[node].next};
            g_array_append_val(jump_labels, sign);
        }
    }
}

static GBytes *plain_copy(LLVMModuleRef module)
{
    LLVMModuleRef copy = LLVMCloneModule(module);
    LLVMStripModuleDebugInfo(copy);
    marks_remove_all(copy);
    sanitizer_checks_remove(copy);
    LLVMSetSourceFileName(copy, "", 0);
    LLVMMemoryBufferRef buffer = LLVMWriteBitcodeToMemoryBuffer(copy);
    LLVMDisposeModule(copy);
    return g_bytes_new_with_free_func(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer),
                                      (GDestroyNotify)LLVMDisposeMemoryBuffer, buffer);
}

Bitcode *bitcode_take(LLVMModuleRef module, GHashTable *graphs)
{
    Bitcode *bitcode = described();
    if (!bitcode->main_file)
        return NULL;
    for (EACH_FUNCTION(function, module))
        if (g_hash_table_contains(graphs, function))
            add_jump_labels(bitcode->jump_labels, function, g_hash_table_lookup(graphs, function));
    bitcode->module = plain_copy(module);
    return bitcode;
}

/* In assembly, since LLVM loads every section that holds a global. */
void bitcode_emit(LLVMModuleRef module, Bitcode *bitcode, uint64_t unit)
{
    bitcode->unit = unit;
    g_autoptr(GBytes) file = bitcode_file_encode(bitcode);
    size_t size = 0;
    const uint8_t *bytes = g_bytes_get_data(file, &size);
    g_autoptr(GString) text = g_string_new(".pushsection " BITCODE_SECTION ",\"\",@progbits\n.ascii \"");
    for (const uint8_t *byte = bytes; byte < bytes + size; byte++)
        g_string_append_len(
            text, (char[]){'\\', (char)('0' + *byte / 64), (char)('0' + *byte / 8 % 8), (char)('0' + *byte % 8)}, 4);
    g_string_append(text, "\"\n.popsection\n");
    LLVMAppendModuleInlineAsm(module, text->str, text->len);
}
