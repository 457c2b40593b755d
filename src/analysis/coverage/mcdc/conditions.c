#include "analysis/coverage/mcdc/conditions.h"

#include "analysis/coverage/mcdc/independence.h"
#include "analysis/coverage/mcdc/vectors.h"

static void condition_count_clear(void *condition)
{
    expression_unref((BooleanExpression *)((ConditionCount *)condition)->expression);
}

GArray *condition_counts_new(void)
{
    GArray *conditions = g_array_new(false, false, sizeof(ConditionCount));
    g_array_set_clear_func(conditions, condition_count_clear);
    return conditions;
}

/* `profiled` is null for code that was never compiled. */
static void add_condition(GArray *conditions, const Scope *scope, ConditionPlace place, const FunctionProfile *profiled)
{
    const Condition *condition = &place.expression->conditions[place.index];
    if (!scope_has(scope, condition->decision->at, EXCLUDED_BRANCHES))
        return;
    const ConditionCount count = {expression_ref(place.expression),
                                  place.index,
                                  {condition->is_shown[0], condition->is_shown[1]},
                                  profiled ? profiled->function : NULL,
                                  false,
                                  (profiled && (profiled->cold || profiled->edge_counts)) ||
                                      place.expression->is_lower_bound};
    g_array_append_val(conditions, count);
}

/* llvm-cov counts a condition that a constant overrides, and GCC does not. */
static void add_compiled(GArray *conditions, const Scope *scope, const FunctionProfile *profiled)
{
    g_auto(BooleanExpressions) expressions = expressions_of(profiled->function, scope_options(scope)->mcdc);
    vectors_read(&expressions, profiled);
    for (guint i = 0; i < expressions.all->len; i++) {
        BooleanExpression *expression = expressions.all->pdata[i];
        g_autofree bool *counts = expression->form == MCDC_MASKING ? independence_is_possible(expression) : NULL;
        independence_find(expression);
        for (uint32_t j = 0; j < expression->count; j++)
            if (!counts || counts[j])
                add_condition(conditions, scope, (ConditionPlace){expression, j}, profiled);
    }
}

static void add_uncompiled(GArray *conditions, const Scope *scope, const GArray *steps)
{
    g_auto(BooleanExpressions) expressions = {0};
    const UncompiledStep *all = (const UncompiledStep *)steps->data;
    for (guint i = 0; i < steps->len; i++) {
        if (!i || all[i].outline != all[i - 1].outline) {
            expressions_clear(&expressions);
            expressions = expressions_of(all[i].outline, scope_options(scope)->mcdc);
        }
        const Step *step = &all[i].outline->steps[all[i].node];
        if (step_has_decision(step->kind) && expressions.places[step->decision].expression)
            add_condition(conditions, scope, expressions.places[step->decision], NULL);
    }
}

/* All the operands of a fold expression have one place and one text. */
static int compare_conditions(const void *left, const void *right)
{
    const Decision *first = condition_decision(left), *second = condition_decision(right);
    int order = line_order(first->at, second->at);
    order = order ? order : COMPARE(first->at.column, second->at.column);
    order = order ? order : COMPARE(first->operand.number, second->operand.number);
    return order ? order : strcmp(first->text, second->text);
}

static void absorb(ConditionCount *sum, const ConditionCount *other)
{
    sum->has_others |= sum->expression->vectors->len && other->expression->vectors->len;
    if (other->expression->vectors->len > sum->expression->vectors->len) {
        condition_count_clear(sum);
        sum->expression = expression_ref(other->expression);
        sum->index = other->index;
        sum->function = other->function;
    }
    sum->is_shown[0] |= other->is_shown[0];
    sum->is_shown[1] |= other->is_shown[1];
    sum->is_lower_bound |= other->is_lower_bound;
}

GArray *conditions_of(const GPtrArray *functions, const Scope *scope)
{
    g_autoptr(GArray) all = condition_counts_new();
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        if (!profiled_has_mcdc(profiled) || !scope_has_part_of(scope, profiled))
            continue;
        add_compiled(all, scope, profiled);
        if (profiled->uncompiled)
            add_uncompiled(all, scope, profiled->uncompiled);
    }
    g_array_sort(all, compare_conditions);
    GArray *sums = condition_counts_new();
    for (guint i = 0; i < all->len; i++) {
        const ConditionCount *condition = &g_array_index(all, ConditionCount, i);
        if (i && !compare_conditions(condition - 1, condition)) {
            absorb(&g_array_index(sums, ConditionCount, sums->len - 1), condition);
        } else {
            expression_ref(condition->expression);
            g_array_append_vals(sums, condition, 1);
        }
    }
    return sums;
}

bool conditions_are_lower_bound(const GArray *conditions)
{
    for (guint i = 0; i < conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(conditions, ConditionCount, i);
        if (condition->is_lower_bound && !condition_is_covered(condition))
            return true;
    }
    return false;
}
