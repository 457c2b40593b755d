#include "analysis/coverage/mcdc/expression.h"

const char *const mcdc_form_names[MCDC_FORM_COUNT] = {"unique-cause", "masking"};

BooleanExpression *expression_ref(const BooleanExpression *expression)
{
    return g_rc_box_acquire((void *)expression);
}

static void expression_clear(void *data)
{
    BooleanExpression *expression = data;
    g_free(expression->conditions);
    g_ptr_array_unref(expression->vectors);
}

void expression_unref(BooleanExpression *expression)
{
    g_rc_box_release_full(expression, expression_clear);
}

static BooleanExpression *add_expression(const BooleanExpressions *expressions, McdcForm form, guint room)
{
    BooleanExpression *expression = g_rc_box_new(BooleanExpression);
    *expression = (BooleanExpression){form, 0, g_new(Condition, room), g_ptr_array_new_with_free_func(g_free), false};
    g_ptr_array_add(expressions->all, expression);
    return expression;
}

static int compare_operands(const void *left, const void *right)
{
    const Operand *first = &(*(const Decision *const *)left)->operand,
                  *second = &(*(const Decision *const *)right)->operand;
    return first->expression == second->expression ? COMPARE(first->number, second->number)
                                                   : COMPARE(first->expression, second->expression);
}

static int compare_with_number(const void *number, const void *condition)
{
    return COMPARE(*(const uint32_t *)number, ((const Condition *)condition)->decision->operand.number);
}

/* An operand that follows a call which never returns is not in the map. */
static uint32_t index_of(const BooleanExpression *expression, uint32_t number)
{
    if (number < FIRST_OPERAND)
        return expression->count + (number == ENDS_TRUE ? TO_TRUE : TO_FALSE);
    const Condition *found =
        bsearch(&number, expression->conditions, expression->count, sizeof *found, compare_with_number);
    return found ? (uint32_t)(found - expression->conditions) : expression->count + TO_NOWHERE;
}

/* The compiler may have made several copies of an operand. */
static void add_operands(const BooleanExpressions *expressions, const Function *function, McdcForm form,
                         const Decision *const *operands, guint count)
{
    BooleanExpression *expression = add_expression(expressions, form, count);
    for (guint i = 0; i < count; i++) {
        if (!i || operands[i]->operand.number != operands[i - 1]->operand.number)
            expression->conditions[expression->count++] = (Condition){.decision = operands[i]};
        expressions->places[operands[i] - function->decisions] = (ConditionPlace){expression, expression->count - 1};
    }
    for (Condition *condition = expression->conditions; condition < expression->conditions + expression->count;
         condition++)
        for (int outcome = 0; outcome < 2; outcome++)
            condition->next[outcome] = index_of(expression, condition->decision->operand.next[outcome]);
}

static void add_lone_conditions(const BooleanExpressions *expressions, const Function *function)
{
    for (const Step *step = function->steps; step < function->steps + function->graph->node_count; step++) {
        if (step->kind != STEP_DECISION || expressions->places[step->decision].expression)
            continue;
        const Decision *decision = &function->decisions[step->decision];
        if (decision->outcome_count != 2 || !g_str_equal(decision->outcomes[1].value, "false"))
            continue;
        BooleanExpression *expression = add_expression(expressions, MCDC_MASKING, 1);
        expression->conditions[expression->count++] = (Condition){decision, {1 + TO_TRUE, 1 + TO_FALSE}, {false}};
        expressions->places[step->decision] = (ConditionPlace){expression, 0};
    }
}

BooleanExpressions expressions_of(const Function *function, McdcForm form)
{
    const BooleanExpressions expressions = {g_ptr_array_new_with_free_func((GDestroyNotify)expression_unref),
                                            g_new0(ConditionPlace, function->decision_count)};
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (uint32_t i = 0; i < function->decision_count; i++)
        if (function->decisions[i].operand.expression)
            g_ptr_array_add(sorted, &function->decisions[i]);
    g_ptr_array_sort(sorted, compare_operands);
    const Decision *const *operands = (const Decision *const *)sorted->pdata;
    for (guint first = 0, end = 0; first < sorted->len; first = end) {
        while (end < sorted->len && operands[end]->operand.expression == operands[first]->operand.expression)
            end++;
        add_operands(&expressions, function, form, operands + first, end - first);
    }
    if (form == MCDC_MASKING)
        add_lone_conditions(&expressions, function);
    return expressions;
}

void expressions_clear(BooleanExpressions *expressions)
{
    g_clear_pointer(&expressions->all, g_ptr_array_unref);
    g_clear_pointer(&expressions->places, g_free);
}
