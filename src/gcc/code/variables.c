#include "gcc/code/variables.h"

#include "base/intern.h"
#include "base/order.h"
#include "gcc/code/walk.h"
#include "mapping/source_files.h"

Position position_of(GccLocation location, Position near)
{
    const FilePlace place = gcc_file_place(location);
    return place.file && (!place.is_system || source_path(place.file) == near.file)
               ? (Position){source_path(place.file), place.line, place.column}
               : near;
}

static void add_access(GccValue variable, const char *name, bool is_set, GccLocation at, void *context)
{
    const GimpleVariables *variables = context;
    if (!g_hash_table_contains(variables->numbers, variable)) {
        g_ptr_array_add(variables->names, (void *)intern(name));
        g_hash_table_insert(variables->numbers, variable, GUINT_TO_POINTER(variables->names->len));
    }
    const Access access = {GPOINTER_TO_UINT(g_hash_table_lookup(variables->numbers, variable)) - 1,
                           is_set ? ACCESS_DEFINITION : ACCESS_USE, position_of(at, variables->marks->function->at)};
    g_array_append_val(variables->accesses, access);
}

static int position_order(Position left, Position right)
{
    return left.line == right.line ? COMPARE(left.column, right.column) : COMPARE(left.line, right.line);
}

static int mark_order(const void *left, const void *right)
{
    return position_order((*(const Mark *const *)left)->at, (*(const Mark *const *)right)->at);
}

static const Mark *last_up_to(const GPtrArray *statements, Position at)
{
    guint low = 0;
    for (guint high = statements->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (position_order(((const Mark *)statements->pdata[middle])->at, at) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? statements->pdata[low - 1] : NULL;
}

/* GIMPLE has no declarations. A variable has no value at the start of the statement that it is written in. */
GimpleVariables variables_read(const Marks *marks)
{
    GimpleVariables variables = {marks, g_hash_table_new(NULL, NULL), g_ptr_array_new(),
                                 g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                                 g_array_new(false, false, sizeof(Access))};
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    for (EACH_GCC_BLOCK(block)) {
        for (EACH_STATEMENT(statement, block)) {
            Mark *mark = g_hash_table_lookup(marks->by_instruction, statement);
            if (mark && (mark->kind == NOTE_STATEMENT || mark->kind == NOTE_LOOP))
                g_ptr_array_add(statements, mark);
        }
    }
    g_ptr_array_sort(statements, mark_order);
    gcc_visit_parameters(add_access, &variables);
    g_array_set_size(variables.accesses, 0);
    gcc_visit_locals(add_access, &variables);
    for (guint i = 0; i < variables.accesses->len; i++) {
        Access access = g_array_index(variables.accesses, Access, i);
        const Mark *mark = last_up_to(statements, access.at);
        access.kind = ACCESS_UNSET;
        if (!g_hash_table_contains(variables.declared, mark))
            g_hash_table_insert(variables.declared, (void *)mark, g_array_new(false, false, sizeof(Access)));
        g_array_append_val(g_hash_table_lookup(variables.declared, mark), access);
    }
    return variables;
}

void variables_clear(const GimpleVariables *variables)
{
    g_hash_table_unref(variables->numbers);
    g_hash_table_unref(variables->declared);
    g_array_unref(variables->accesses);
}

void variables_look_at(GimpleVariables *variables, GccStatement statement)
{
    const StatementKind kind = gcc_kind_of(statement);
    const Mark *mark = g_hash_table_lookup(variables->marks->by_instruction, statement);
    const GArray *declared = mark ? g_hash_table_lookup(variables->declared, mark) : NULL;
    g_array_set_size(variables->accesses, 0);
    if (mark == variables->marks->function)
        gcc_visit_parameters(add_access, variables);
    if (declared)
        g_array_append_vals(variables->accesses, declared->data, declared->len);
    if (kind != STATEMENT_HINT && kind != STATEMENT_MARK)
        gcc_visit_variables(statement, add_access, variables);
}
