/* The targeted mode: path probes, less those that a profile shows to be needless. */
#include "mapping/targets.h"
#include "llvm/modes/mode.h"
#include "llvm/probes/insert.h"

static LoopFacts loop_facts;

/* Its one exit tests only variables, as `i < n` does. promote.c does better by such a loop, with no first turn apart.
 */
static bool seems_counted(const SourceGraph *source, const GArray *exits)
{
    if (exits->len != 1)
        return false;
    const Vertex *branch = source->vertices[source->function->graph->edges[g_array_index(exits, EdgeId, 0)].from];
    for (EACH_INSTRUCTION(instruction, LLVMGetInstructionParent(branch->anchor)))
        if (LLVMIsALoadInst(instruction) && !LLVMIsAAllocaInst(LLVMGetOperand(instruction, 0)))
            return false;
    return true;
}

static void start(const Ir *ir, Compilation *compilation)
{
    g_autoptr(CallTable) calls = call_table_new();
    g_autoptr(GHashTable) come_back = g_hash_table_new(NULL, NULL);
    call_table_add(calls, compilation->unit);
    loop_facts = (LoopFacts){calls, come_back, seems_counted};
    insert_placeholders(ir, compilation);
    loop_facts = (LoopFacts){0};
}

static void choose_targets(LLVMValueRef function, SourceGraph *source, const Guide *guide)
{
    target_function(source, guide, is_final(function) && !is_address_taken(function));
}

static void probe_targets(const Ir *ir, const Compilation *compilation, LLVMValueRef function, Places *places)
{
    const SourceGraph *source = g_hash_table_lookup(compilation->graphs, function);
    g_autoptr(GArray) loops = find_obvious_loops(source, compilation->guide, &loop_facts);
    probes_insert(ir, function, source, loops, places, compilation->optimizing ? MARKS_LOOPS : MARKS_STATEMENTS);
}

const ModeSteps targeted_mode = {start, lower_placeholders, .choose_scheme = choose_targets, .probe = probe_targets,
                                 .without_guide = "gets full probes"};
