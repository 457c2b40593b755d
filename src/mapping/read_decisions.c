#include "mapping/read_decisions.h"

#include "base/intern.h"
#include "mapping/decisions.h"

static Decision describe(const CodeReader *code, CompilerBlock block)
{
    const Marks *marks = code->marks;
    const Mark *mark = g_hash_table_lookup(marks->decisions, block);
    g_autoptr(GArray) ways = code->ways_out(block);
    const Decision decision = decision_new(mark, ways->len);
    for (guint i = 0; i < ways->len; i++) {
        /* A case or a label opens its block, or follows an empty one. */
        CompilerBlock target = g_array_index(ways, BlockEdge, i).to;
        if (!code->first(target)) {
            g_autoptr(GArray) onward = code->ways_out(target);
            target = onward->len == 1 ? g_array_index(onward, BlockEdge, 0).to : target;
        }
        const Mark *label = NULL;
        for (CompilerValue at = code->first(target); at && !label; at = code->next(at))
            label = g_hash_table_lookup(marks->by_instruction, at);
        decision.outcomes[i] = outcome_of(mark, label, i, ways->len);
        if (!*decision.outcomes[i].value)
            decision.outcomes[i].value = intern(code->name_of(target));
    }
    return decision;
}

void decisions_describe(Function *function, Vertex *const *vertices, const CodeReader *code)
{
    GArray *decisions = g_array_new(false, false, sizeof(Decision));
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        if (!step_has_decision(function->steps[node].kind))
            continue;
        CompilerBlock block = code->block_of(vertices[node]->anchor);
        if (!g_hash_table_contains(indexes, block)) {
            g_hash_table_insert(indexes, block, GUINT_TO_POINTER(decisions->len));
            const Decision decision = describe(code, block);
            g_array_append_val(decisions, decision);
        }
        function->steps[node].decision = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, block));
    }
    decisions_take(function, decisions, code->marks->constants);
}
