#include "mapping/decisions.h"

#include "base/intern.h"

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
