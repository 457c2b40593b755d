#include "llvm/source/decisions.h"

#include "model/intern.h"

Decision decision_new(const Mark *mark, uint32_t outcome_count)
{
    return (Decision){mark->at, mark->second, *mark->first, outcome_count, g_new(Outcome, outcome_count)};
}

Outcome outcome_of(const Mark *decision, const Mark *label, uint32_t index, uint32_t count)
{
    const char *none = intern("");
    if (decision->kind == NOTE_CONDITION)
        return (Outcome){intern(index ? "false" : "true"), none};
    if (decision->kind == NOTE_SWITCH && index + 1 == count)
        return (Outcome){intern("default"), none};
    if (!label || (label->kind != NOTE_CASE && label->kind != NOTE_LABEL))
        return (Outcome){none, none};
    return (Outcome){label->first, label->second == label->first ? none : label->second};
}

static Decision describe(const Marks *marks, LLVMBasicBlockRef block)
{
    const Mark *mark = g_hash_table_lookup(marks->decisions, block);
    g_autoptr(GArray) ways = flow_ways_out(block);
    const Decision decision = decision_new(mark, ways->len);
    for (guint i = 0; i < ways->len; i++) {
        /* A case or a label opens its block. */
        LLVMBasicBlockRef target = g_array_index(ways, IrEdge, i).to;
        const Mark *label = NULL;
        for (LLVMValueRef at = LLVMGetFirstInstruction(target); at && !label; at = LLVMGetNextInstruction(at))
            label = g_hash_table_lookup(marks->by_instruction, at);
        decision.outcomes[i] = outcome_of(mark, label, i, ways->len);
        if (!*decision.outcomes[i].value)
            decision.outcomes[i].value = intern(LLVMGetBasicBlockName(target));
    }
    return decision;
}

/* One use of a macro may make the same test several times. */
static void number_repeats(Decision *decision, GHashTable *seen)
{
    char *identity = g_strdup_printf("%u:%u:%s", decision->at.line, decision->at.column, decision->text);
    const guint times = GPOINTER_TO_UINT(g_hash_table_lookup(seen, identity)) + 1;
    g_hash_table_insert(seen, identity, GUINT_TO_POINTER(times));
    if (times > 1) {
        g_autofree char *text = g_strdup_printf("%s #%u", decision->text, times);
        decision->text = intern(text);
    }
}

void decisions_take(Function *function, GArray *decisions)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    function->decision_count = decisions->len;
    function->decisions = (Decision *)g_array_free(decisions, false);
    for (uint32_t i = 0; i < function->decision_count; i++)
        if (function->decisions[i].in_macro)
            number_repeats(&function->decisions[i], seen);
}

void decisions_describe(Function *function, Vertex *const *vertices, const Marks *marks)
{
    GArray *decisions = g_array_new(false, false, sizeof(Decision));
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    for (NodeId node = 0; node < function->graph->node_count; node++) {
        if (!step_has_decision(function->steps[node].kind))
            continue;
        LLVMBasicBlockRef block = LLVMGetInstructionParent(vertices[node]->anchor);
        if (!g_hash_table_contains(indexes, block)) {
            g_hash_table_insert(indexes, block, GUINT_TO_POINTER(decisions->len));
            const Decision decision = describe(marks, block);
            g_array_append_val(decisions, decision);
        }
        function->steps[node].decision = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, block));
    }
    decisions_take(function, decisions);
}
