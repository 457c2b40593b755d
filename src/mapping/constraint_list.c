#include "mapping/constraint_list.h"

ConstraintList constraint_list_new(void)
{
    return (ConstraintList){g_array_new(false, false, sizeof(Constraint)), g_hash_table_new(NULL, NULL),
                            g_array_set_size(g_array_new(false, true, sizeof(guint)), 1),
                            g_array_set_size(g_array_new(false, true, sizeof(guint)), 1)};
}

static uint32_t number_of(const ConstraintList *list, Subject subject)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, GSIZE_TO_POINTER(subject.hash)));
    if (number || !subject.hash)
        return number;
    number = list->tests->len;
    g_hash_table_insert(list->numbers, GSIZE_TO_POINTER(subject.hash), GUINT_TO_POINTER(number));
    g_array_set_size(list->tests, number + 1);
    g_array_set_size(list->values, number + 1);
    return number;
}

void constraint_list_add_test(const ConstraintList *list, Subject subject)
{
    const uint32_t number = number_of(list, subject);
    g_array_index(list->tests, guint, number)++;
}

void constraint_list_add_range(const ConstraintList *list, EdgeId edge, Subject subject, ValueRange range)
{
    g_array_append_vals(list->constraints,
                        &(Constraint){edge, CONSTRAINT_RANGE, number_of(list, subject), subject.inputs, range}, 1);
}

void constraint_list_add_write(const ConstraintList *list, EdgeId edge, uint32_t inputs, Subject target,
                               const uint64_t *constant)
{
    const uint32_t number = number_of(list, target);
    g_array_append_vals(list->constraints, &(Constraint){edge, CONSTRAINT_KILL, number, inputs, {0, 0}}, 1);
    if (constant && number) {
        g_array_index(list->values, guint, number)++;
        constraint_list_add_range(list, edge, target, (ValueRange){*constant, *constant});
    }
}

static bool is_repeated(const ConstraintList *list, uint32_t subject)
{
    const guint tests = g_array_index(list->tests, guint, subject);
    return tests > 1 || (tests && g_array_index(list->values, guint, subject));
}

void function_take_constraints(Function *function, const ConstraintList *list)
{
    Constraint *all = (Constraint *)list->constraints->data;
    uint32_t read = 0, count = 0, subject_count = 0;
    for (guint i = 0; i < list->constraints->len; i++)
        read |= all[i].kind == CONSTRAINT_RANGE && is_repeated(list, all[i].subject) ? all[i].inputs : 0;
    g_autofree uint32_t *numbers = g_new0(uint32_t, list->tests->len);
    for (guint i = 0; i < list->constraints->len; i++) {
        Constraint constraint = all[i];
        if (!numbers[constraint.subject] && is_repeated(list, constraint.subject))
            numbers[constraint.subject] = ++subject_count;
        constraint.subject = numbers[constraint.subject];
        const bool repeats_last = count && !memcmp(&all[count - 1], &constraint, sizeof constraint);
        if (!repeats_last && (constraint.kind == CONSTRAINT_KILL ? constraint.inputs & read : constraint.subject))
            all[count++] = constraint;
    }
    function->constraint_count = count;
    function->constraints = g_memdup2(all, count * sizeof *all);
    g_array_unref(list->constraints);
    g_hash_table_unref(list->numbers);
    g_array_unref(list->tests);
    g_array_unref(list->values);
}
