#include "mapping/constraints/list.h"

/* Subjects that are set from each other form a group, whose leader has the sums. */
typedef struct {
    uint32_t leader;
    guint tests, values;
} SubjectUses;

ConstraintList constraint_list_new(void)
{
    return (ConstraintList){g_array_new(false, false, sizeof(Constraint)), g_hash_table_new(NULL, NULL),
                            g_array_set_size(g_array_new(false, true, sizeof(SubjectUses)), 1)};
}

uint32_t constraint_list_number(const ConstraintList *list, Subject subject)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(list->numbers, GSIZE_TO_POINTER(subject.hash)));
    if (number || !subject.hash)
        return number;
    number = list->uses->len;
    g_hash_table_insert(list->numbers, GSIZE_TO_POINTER(subject.hash), GUINT_TO_POINTER(number));
    g_array_append_vals(list->uses, &(SubjectUses){.leader = number}, 1);
    return number;
}

static SubjectUses *group_of(const ConstraintList *list, uint32_t number)
{
    SubjectUses *all = (SubjectUses *)list->uses->data;
    while (all[number].leader != number)
        number = all[number].leader = all[all[number].leader].leader;
    return &all[number];
}

void constraint_list_add(const ConstraintList *list, EdgeId edge, ConstraintKind kind, Subject subject,
                         ValueRange range)
{
    g_array_append_vals(list->constraints,
                        &(Constraint){edge, kind, constraint_list_number(list, subject), subject.inputs, range}, 1);
}

void constraint_list_note_test(const ConstraintList *list, Subject subject)
{
    group_of(list, constraint_list_number(list, subject))->tests++;
}

void constraint_list_note_value(const ConstraintList *list, Subject subject)
{
    group_of(list, constraint_list_number(list, subject))->values++;
}

void constraint_list_note_source(const ConstraintList *list, Subject subject, Subject source)
{
    const uint32_t number = constraint_list_number(list, subject);
    SubjectUses *other = group_of(list, constraint_list_number(list, source)), *own = group_of(list, number);
    if (own == other)
        return;
    own->tests += other->tests;
    own->values += other->values;
    other->leader = own->leader;
}

static bool can_conflict(const ConstraintList *list, uint32_t subject)
{
    const SubjectUses *group = group_of(list, subject);
    return subject && (group->tests > 1 || (group->tests && group->values));
}

void function_take_constraints(Function *function, const ConstraintList *list)
{
    Constraint *all = (Constraint *)list->constraints->data;
    uint32_t read = 0, count = 0, subject_count = 0;
    for (guint i = 0; i < list->constraints->len; i++)
        read |= can_conflict(list, all[i].subject) ? all[i].inputs : 0;

    g_autofree uint32_t *numbers = g_new0(uint32_t, list->uses->len);
    for (guint i = 0; i < list->constraints->len; i++) {
        Constraint constraint = all[i];
        if (!numbers[constraint.subject] && can_conflict(list, constraint.subject))
            numbers[constraint.subject] = ++subject_count;
        constraint.subject = numbers[constraint.subject];
        const bool kills = constraint_kills(&constraint);
        const bool matters =
            constraint.subject || constraint.kind == CONSTRAINT_NEVER || (kills && constraint.inputs & read);
        const bool repeats_last =
            count && constraint.kind != CONSTRAINT_STEP && !memcmp(&all[count - 1], &constraint, sizeof constraint);
        if (matters && !repeats_last)
            all[count++] = constraint;
    }
    function->constraint_count = count;
    function->constraints = g_memdup2(all, count * sizeof *all);
    g_array_unref(list->constraints);
    g_hash_table_unref(list->numbers);
    g_array_unref(list->uses);
}
