#include "mapping/decisions.h"

#include "base/intern.h"

Decision decision_new(const Mark *mark, uint32_t outcome_count)
{
    return (Decision){
        mark->at, mark->second, *mark->first == '1', outcome_count, g_new(Outcome, outcome_count), mark_operand(mark)};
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

/* One use of a macro may make the same test several times, and so does a fold expression. */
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

/* Other decisions that share a place are copies of one, and their counts add up. */
static bool is_folded(const Decision *decision, GHashTable *numbers)
{
    void *number = GUINT_TO_POINTER(decision->operand.number), *first = g_hash_table_lookup(numbers, &decision->at);
    if (!first)
        g_hash_table_insert(numbers, (void *)&decision->at, number);
    return number && first != number;
}

/* The constants come from left to right, so one may lead to a later one. */
static void pass_constants(Operand *operand, const GArray *constants)
{
    for (guint i = 0; constants && i < constants->len; i++) {
        const Operand *constant = &g_array_index(constants, Operand, i);
        for (int outcome = 0; constant->expression == operand->expression && outcome < 2; outcome++)
            if (operand->next[outcome] == constant->number)
                operand->next[outcome] = constant->next[0];
    }
}

static void number_expression(Operand *operand, GHashTable *numbers)
{
    void *key = GUINT_TO_POINTER(operand->expression);
    if (!g_hash_table_contains(numbers, key))
        g_hash_table_insert(numbers, key, GUINT_TO_POINTER(g_hash_table_size(numbers) + 1));
    operand->expression = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
}

void decisions_take(Function *function, GArray *decisions, const GArray *constants)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          numbers = g_hash_table_new(NULL, NULL),
                          places = g_hash_table_new(position_hash, positions_are_equal);
    function->decision_count = decisions->len;
    function->decisions = (Decision *)g_array_free(decisions, false);
    function->has_operands = true;
    for (uint32_t i = 0; i < function->decision_count; i++) {
        Decision *decision = &function->decisions[i];
        if (decision->in_macro || is_folded(decision, places))
            number_repeats(decision, seen);
        if (decision->operand.expression) {
            pass_constants(&decision->operand, constants);
            number_expression(&decision->operand, numbers);
        }
    }
}
