#include "render/json/missing.h"

#include "analysis/coverage/mcdc/independence.h"

static void set_outcome(Json *object, const BranchCount *branch)
{
    json_set_number(object, "line", branch->line);
    json_set_choice(object, branch->choice);
    json_set_number(object, "column", branch->at.column);
}

static Json *json_strings(char *const *strings, guint count)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < count; i++)
        json_object_array_add(array, json_text(strings[i]));
    return array;
}

static Json *json_expression(const BooleanExpression *expression)
{
    Json *object = json_object_new_object(), *conditions = json_object_new_array();
    for (uint32_t i = 0; i < expression->count; i++) {
        Json *condition = json_object_new_object();
        json_set_decision(condition, expression->conditions[i].decision);
        json_object_array_add(conditions, condition);
    }
    json_set(object, "conditions", conditions);
    json_set(object, "vectors", json_strings((char *const *)expression->vectors->pdata, expression->vectors->len));
    json_set(object, "missing", json_object_new_array());
    return object;
}

static Json *json_unshown(const GArray *conditions)
{
    Json *expressions = json_object_new_array();
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(conditions, ConditionCount, i);
        if (condition_is_covered(condition))
            continue;
        if (!g_hash_table_contains(listed, condition->expression)) {
            Json *expression = json_expression(condition->expression);
            json_object_array_add(expressions, expression);
            g_hash_table_insert(listed, (void *)condition->expression, json_object_object_get(expression, "missing"));
        }
        g_auto(GStrv) tests = independence_advice(condition->expression, condition->index, condition->is_shown);
        Json *object = json_object_new_object();
        json_set_number(object, "condition", condition->index);
        json_set(object, "tests", json_strings(tests, g_strv_length(tests)));
        json_object_array_add(g_hash_table_lookup(listed, condition->expression), object);
    }
    return expressions;
}

void json_set_missing(Json *object, const FileCounts *file)
{
    Json *lines = json_object_new_array(), *outcomes = json_object_new_array();
    for (guint i = 0; i < file->lines->len; i++)
        if (!g_array_index(file->lines, LineCount, i).count)
            json_object_array_add(lines, json_object_new_uint64(g_array_index(file->lines, LineCount, i).line));
    for (guint i = 0; i < file->branches->len; i++) {
        if (g_array_index(file->branches, BranchCount, i).count)
            continue;
        Json *outcome = json_object_new_object();
        set_outcome(outcome, &g_array_index(file->branches, BranchCount, i));
        json_object_array_add(outcomes, outcome);
    }
    json_set(object, "missing_lines", lines);
    json_set(object, "missing_outcomes", outcomes);
    json_set(object, "missing_mcdc", json_unshown(file->conditions));
}

Json *json_coverage_changes(const GArray *changes)
{
    static const char *const names[KIND_COUNT] = {
        [KIND_DEFINITIONS] = "function", [KIND_LINES] = "line", [KIND_BRANCHES] = "outcome", [KIND_MCDC] = "condition"};
    Json *array = json_object_new_array();
    for (guint i = 0; i < changes->len; i++) {
        const CoverageChange *change = &g_array_index(changes, CoverageChange, i);
        Json *object = json_object_new_object();
        json_set(object, "kind", json_text(names[change->kind]));
        json_set_place(object, change->at);
        if (change->kind == KIND_DEFINITIONS)
            json_set(object, "name", json_text(change->function->name));
        else if (change->kind == KIND_BRANCHES)
            set_outcome(object, change->branch);
        else if (change->kind == KIND_MCDC)
            json_set_decision(object, condition_decision(change->condition));
        json_set_number(object, "base_line", change->was_at.line);
        json_object_array_add(array, object);
    }
    return array;
}
