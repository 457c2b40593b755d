/* The edges mode: counters on the chords of a spanning tree. */
#include "llvm/probes/edges.h"
#include "mapping/edge_scheme.h"
#include "llvm/modes/mode.h"

static void choose_chords(LLVMValueRef function G_GNUC_UNUSED, SourceGraph *source, const Guide *guide G_GNUC_UNUSED)
{
    edges_choose_scheme(source);
}

static void probe_edges(const Ir *ir, const Compilation *compilation, LLVMValueRef function, Places *places)
{
    edges_insert(ir, function, g_hash_table_lookup(compilation->graphs, function), places);
}

const ModeSteps edges_mode = {insert_placeholders, lower_placeholders, .choose_scheme = choose_chords,
                              .probe = probe_edges};
