#include "llvm/probes/shortcuts.h"

#include "mapping/targets.h"
#include "llvm/emit/placeholders.h"

typedef struct {
    uint64_t sum;         /* That the path has at its end. */
    LLVMValueRef counter; /* A variable; null for a path that is inferred. */
} Shortcut;

struct Shortcuts {
    const Ir *ir;
    GHashTable *by_end;
};

static void add(Shortcuts *shortcuts, const ProbePlan *plan, const GArray *edges, NodeId end, LLVMValueRef counter)
{
    const Shortcut shortcut = {numbering_encode(plan->numbering, edges) - plan->offset[end], counter};
    g_hash_table_insert(shortcuts->by_end, GUINT_TO_POINTER(end), g_memdup2(&shortcut, sizeof shortcut));
}

static LLVMValueRef insert_counter(const Ir *ir, LLVMValueRef function, const SourceGraph *source, PathId turn,
                                   const GArray *exits, Places *places)
{
    LLVMValueRef counter = ir_variable(ir, function, ir->word);
    ir_before(ir, shim_after_allocas(function));
    LLVMBuildStore(ir->builder, ir_word(ir, 0), counter);
    for (guint i = 0; i < exits->len; i++) {
        place_on_choice(places, ir, source, g_array_index(exits, EdgeId, i));
        placeholder_count(ir, &source->function->layout, turn, ir_word(ir, 0),
                          LLVMBuildLoad2(ir->builder, ir->word, counter, ""));
        LLVMBuildStore(ir->builder, ir_word(ir, 0), counter);
    }
    return counter;
}

Shortcuts *shortcuts_new(const Ir *ir, LLVMValueRef function, const SourceGraph *source, const ProbePlan *plan,
                         const GArray *loops, Places *places)
{
    Shortcuts *shortcuts = g_new(Shortcuts, 1);
    *shortcuts = (Shortcuts){ir, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_auto(Path) inferred = {0};
    if (source->function->scheme.infers &&
        path_init(&inferred, source->function, source->function->scheme.inferred, NO_NODE))
        add(shortcuts, plan, inferred.edges, inferred.last, NULL);
    for (guint i = 0; i < loops->len; i++) {
        const ObviousLoop *loop = &g_array_index(loops, ObviousLoop, i);
        const PathId turn = numbering_encode(plan->numbering, loop->turn.edges);
        add(shortcuts, plan, loop->turn.edges, loop->turn.sink,
            insert_counter(ir, function, source, turn, loop->exits, places));
    }
    return shortcuts;
}

void shortcuts_free(Shortcuts *shortcuts)
{
    g_hash_table_unref(shortcuts->by_end);
    g_free(shortcuts);
}

bool shortcuts_end_at(const Shortcuts *shortcuts, NodeId end)
{
    return g_hash_table_contains(shortcuts->by_end, GUINT_TO_POINTER(end));
}

/* The optimiser knows the sum on each way here, so it threads the test away. */
void shortcuts_divert(const Shortcuts *shortcuts, NodeId end, LLVMValueRef sum, LLVMValueRef instruction)
{
    const Shortcut *shortcut = g_hash_table_lookup(shortcuts->by_end, GUINT_TO_POINTER(end));
    if (!shortcut)
        return;
    const Ir *ir = shortcuts->ir;
    LLVMValueRef branch =
        ir_if(ir, LLVMBuildICmp(ir->builder, LLVMIntNE, sum, ir_word(ir, shortcut->sum), ""), instruction);
    if (shortcut->counter) {
        ir_otherwise(ir, branch);
        LLVMValueRef before = LLVMBuildLoad2(ir->builder, ir->word, shortcut->counter, "");
        LLVMBuildStore(ir->builder, LLVMBuildAdd(ir->builder, before, ir_word(ir, 1), ""), shortcut->counter);
    }
    ir_before(ir, LLVMGetBasicBlockTerminator(LLVMGetSuccessor(branch, 0)));
}
