#include "analysis/coverage/file_counts.h"

#include "model/project/definitions.h"
#include "model/project/edge_counts.h"

typedef enum { ITEM_FUNCTION, ITEM_HEADER, ITEM_STATEMENT, ITEM_CONDITION, ITEM_OUTCOME } ItemKind;

static const Decision catch_decision = {.text = "catch", .outcome_count = 1, .outcomes = &(Outcome){"true", ""}};

/* Something in the source that has a count. Equal items are the same text, compiled more than once. */
typedef struct {
    Position at;
    ItemKind kind;
    uint32_t outcome;
    const char *text;
    uint64_t count;
    const void *source; /* The Function of ITEM_FUNCTION, or the Decision of ITEM_OUTCOME. */
} Item;

static int compare_texts(const char *left, const char *right)
{
    return left == right ? 0 : strcmp(left, right);
}

static int compare_but_outcomes(const Item *left, const Item *right)
{
    int order = compare_texts(left->at.file, right->at.file);
    order = order ? order : COMPARE(left->at.line, right->at.line);
    order = order ? order : COMPARE(left->at.column, right->at.column);
    order = order ? order : COMPARE(left->kind, right->kind);
    return order ? order : compare_texts(left->text, right->text);
}

static int compare_items(const void *left, const void *right)
{
    const int order = compare_but_outcomes(left, right);
    return order ? order : COMPARE(((const Item *)left)->outcome, ((const Item *)right)->outcome);
}

typedef struct {
    GArray *items;
    const Scope *scope;
} ItemGatherer;

static void add_item(const ItemGatherer *gatherer, ExcludedKind kind, Item item)
{
    if (gatherer->scope ? scope_has(gatherer->scope, item.at, kind) : kind != EXCLUDED_EXCEPTIONS)
        g_array_append_val(gatherer->items, item);
}

/* `edge_counts` is null for code that was never compiled. */
static void add_step(const ItemGatherer *gatherer, const Function *function, const EdgeCounts *edge_counts, NodeId node)
{
    const Step *step = &function->steps[node];
    const uint64_t count = edge_counts ? edge_counts->steps[node] : 0;
    if (step->kind == STEP_STATEMENT)
        add_item(gatherer, EXCLUDED_LINES, (Item){step->at, ITEM_STATEMENT, step->label, "", count, NULL});
    if (step->kind == STEP_CATCH)
        add_item(gatherer, EXCLUDED_EXCEPTIONS,
                 (Item){step->at, ITEM_OUTCOME, 0, catch_decision.text, count, &catch_decision});
    if (!step_has_decision(step->kind))
        return;
    const Decision *decision = &function->decisions[step->decision];
    if (!decision->in_macro)
        add_item(gatherer, EXCLUDED_LINES, (Item){step->at, ITEM_CONDITION, 0, decision->text, count, NULL});
    for (EdgeId edge = function->graph->first_edge[node]; edge < function->graph->first_edge[node + 1]; edge++)
        add_item(gatherer, EXCLUDED_BRANCHES,
                 (Item){step->at, ITEM_OUTCOME, function_outcome(function, edge), decision->text,
                        edge_counts ? edge_counts->edges[edge] : 0, decision});
}

static void add_profiled(const ItemGatherer *gatherer, const FunctionProfile *profiled)
{
    const Function *function = profiled->function;
    if (gatherer->scope && !scope_has_part_of(gatherer->scope, profiled))
        return;
    g_auto(EdgeCounts) edge_counts = edge_counts_of(profiled);
    if (!function->is_implicit && (!gatherer->scope || scope_has_file(gatherer->scope, function->at.file)))
        g_array_append_vals(gatherer->items,
                            &(Item){function->at, ITEM_FUNCTION, 0, function->symbol, profiled->calls, function}, 1);
    if (!function->is_implicit)
        add_item(gatherer, EXCLUDED_LINES, (Item){function->at, ITEM_HEADER, 0, "", profiled->calls, NULL});
    for (NodeId node = 0; node < function->graph->node_count; node++)
        add_step(gatherer, function, &edge_counts, node);
    for (guint i = 0; profiled->uncompiled && i < profiled->uncompiled->len; i++) {
        const UncompiledStep *step = &g_array_index(profiled->uncompiled, UncompiledStep, i);
        add_step(gatherer, step->outline, NULL, step->node);
    }
}

/*
 * Other tools know a function by its symbol alone, so variants that start on different lines become one. So do the
 * forms of a constructor, which have one name and place. `indexes` is by symbol and by name.
 */
static void add_function(FileCounts *file, const Item *item, GHashTable *indexes)
{
    const Function *function = item->source;
    if (!file->functions->len)
        g_hash_table_remove_all(indexes);
    const FunctionCount *all = (const FunctionCount *)file->functions->data;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, function->symbol));
    const guint namesake = GPOINTER_TO_UINT(g_hash_table_lookup(indexes, function->name));
    if (!number && namesake && all[namesake - 1].line == item->at.line && all[namesake - 1].column == item->at.column)
        number = namesake;
    if (!number) {
        const FunctionCount count = {function->symbol, function->name,     item->at.line,
                                     item->at.column,  function->end_line, 0};
        number = g_array_append_val(file->functions, count)->len;
    }
    g_hash_table_insert(indexes, (void *)function->symbol, GUINT_TO_POINTER(number));
    g_hash_table_insert(indexes, (void *)function->name, GUINT_TO_POINTER(number));
    g_array_index(file->functions, FunctionCount, number - 1).calls += item->count;
}

static void add_line(FileCounts *file, uint32_t line, uint64_t count)
{
    if (!file->lines->len || g_array_index(file->lines, LineCount, file->lines->len - 1).line != line)
        g_array_append_vals(file->lines, &(LineCount){line, 0}, 1);
    LineCount *last = &g_array_index(file->lines, LineCount, file->lines->len - 1);
    last->count = MAX(last->count, count);
}

/* `items` are the outcomes of one decision. */
static void add_branches(FileCounts *file, const Item *items, guint count)
{
    const BranchCount *last =
        file->branches->len ? &g_array_index(file->branches, BranchCount, file->branches->len - 1) : NULL;
    const uint32_t decision = last && last->line == items->at.line ? last->decision + 1 : 0;
    bool reached = false;
    for (guint i = 0; i < count; i++)
        reached |= items[i].count != 0;
    for (const Item *item = items; item < items + count; item++) {
        const Choice choice = {item->source, &((const Decision *)item->source)->outcomes[item->outcome]};
        const BranchCount branch = {item->at.line, decision, item->outcome, reached, item->count, item->at, choice};
        g_array_append_val(file->branches, branch);
    }
}

static int compare_lines(const void *left, const void *right)
{
    return COMPARE(((const LineCount *)left)->line, ((const LineCount *)right)->line);
}

LineCount *file_counts_line(const FileCounts *file, uint32_t line)
{
    guint index = 0;
    return g_array_binary_search(file->lines, &(LineCount){line, 0}, compare_lines, &index)
               ? &g_array_index(file->lines, LineCount, index)
               : NULL;
}

static uint64_t line_of_branch(const void *branch)
{
    return ((const BranchCount *)branch)->line;
}

guint file_counts_first_branch(const FileCounts *file, uint32_t line)
{
    return first_at_least(file->branches, line_of_branch, line);
}

static uint64_t line_of_condition(const void *condition)
{
    return condition_decision(condition)->at.line;
}

guint file_counts_first_condition(const FileCounts *file, uint32_t line)
{
    return first_at_least(file->conditions, line_of_condition, line);
}

GArray *file_counts_missing_lines(const FileCounts *file)
{
    GArray *ranges = g_array_new(false, false, sizeof(LineRange));
    const LineCount *lines = (const LineCount *)file->lines->data;
    for (guint i = 0; i < file->lines->len; i++) {
        if (!lines[i].count && i && !lines[i - 1].count)
            g_array_index(ranges, LineRange, ranges->len - 1).last = lines[i].line;
        else if (!lines[i].count)
            g_array_append_vals(ranges, &(LineRange){lines[i].line, lines[i].line}, 1);
    }
    return ranges;
}

static void add_lines_of_branches(FileCounts *file)
{
    g_autoptr(GArray) added = g_array_new(false, false, sizeof(LineCount));
    const BranchCount *branches = (const BranchCount *)file->branches->data;
    for (guint i = 0, end = 0; i < file->branches->len; i = end) {
        LineCount made = {branches[i].line, 0};
        for (uint64_t sum = 0; end < file->branches->len && branches[end].line == made.line; end++) {
            sum = (end > i && branches[end].decision == branches[end - 1].decision ? sum : 0) + branches[end].count;
            made.count = MAX(made.count, sum);
        }
        LineCount *line = file_counts_line(file, made.line);
        if (!line && made.line)
            g_array_append_val(added, made);
        else if (line && !line->count)
            line->count = made.count;
    }
    if (added->len)
        g_array_sort(g_array_append_vals(file->lines, added->data, added->len), compare_lines);
}

static void file_counts_clear(void *data)
{
    FileCounts *file = data;
    g_array_unref(file->functions);
    g_array_unref(file->lines);
    g_array_unref(file->branches);
    g_array_unref(file->conditions);
}

static FileCounts *file_for(GArray *files, const char *path)
{
    if (!files->len || g_array_index(files, FileCounts, files->len - 1).path != path) {
        const FileCounts file = {path,
                                 g_array_new(false, false, sizeof(FunctionCount)),
                                 g_array_new(false, false, sizeof(LineCount)),
                                 g_array_new(false, false, sizeof(BranchCount)),
                                 condition_counts_new(),
                                 0,
                                 0,
                                 false};
        g_array_append_val(files, file);
    }
    return &g_array_index(files, FileCounts, files->len - 1);
}

static GArray *summed_items(const GPtrArray *functions, const Scope *scope)
{
    GArray *items = g_array_new(false, false, sizeof(Item));
    for (guint i = 0; i < functions->len; i++)
        add_profiled(&(ItemGatherer){items, scope}, functions->pdata[i]);
    g_array_sort(items, compare_items);
    Item *all = (Item *)items->data;
    guint kept = 0;
    for (guint i = 0; i < items->len; i++) {
        if (kept && !compare_items(&all[kept - 1], &all[i]))
            all[kept - 1].count += all[i].count;
        else
            all[kept++] = all[i];
    }
    return g_array_set_size(items, kept);
}

static int compare_paths(const void *left, const void *right)
{
    return compare_texts(((const FileCounts *)left)->path, ((const FileCounts *)right)->path);
}

FileCounts *file_counts_find(const GArray *files, const char *path)
{
    guint index = 0;
    return g_array_binary_search((GArray *)files, &(FileCounts){.path = path}, compare_paths, &index)
               ? &g_array_index(files, FileCounts, index)
               : NULL;
}

static void count_definition(const GArray *files, const GPtrArray *members, const Scope *scope)
{
    FileCounts *file = NULL;
    bool is_called = false;
    for (guint i = 0; i < members->len; i++) {
        const FunctionProfile *profiled = members->pdata[i];
        const Function *function = profiled->function;
        if (function->is_implicit || !scope_has_part_of(scope, profiled) || !scope_has_file(scope, function->at.file))
            continue;
        file = file ? file : file_counts_find(files, function->at.file);
        is_called |= profiled->calls != 0;
    }
    if (file) {
        file->definitions++;
        file->definitions_called += is_called;
    }
}

/* Each condition is a branch too, so its file is there. */
static void add_what_needs_a_scope(const GArray *files, const GPtrArray *functions, const Scope *scope)
{
    g_autoptr(GArray) conditions = conditions_of(functions, scope);
    for (guint i = 0; i < conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(conditions, ConditionCount, i);
        const FileCounts *file = file_counts_find(files, condition_decision(condition)->at.file);
        if (file) {
            expression_ref(condition->expression);
            g_array_append_vals(file->conditions, condition, 1);
        }
    }
    g_autoptr(GPtrArray) definitions = functions->len > 1 ? definitions_of(functions) : NULL;
    for (guint i = 0; i < (definitions ? definitions->len : functions->len); i++)
        count_definition(files, definitions ? definitions->pdata[i] : functions, scope);
}

static void drop_counts(FileCounts *file)
{
    for (guint i = 0; !file->lacks_counts && i < file->functions->len; i++)
        g_array_index(file->functions, FunctionCount, i).calls =
            g_array_index(file->functions, FunctionCount, i).calls != 0;
    for (guint i = 0; !file->lacks_counts && i < file->lines->len; i++)
        g_array_index(file->lines, LineCount, i).count = g_array_index(file->lines, LineCount, i).count != 0;
    for (guint i = 0; !file->lacks_counts && i < file->branches->len; i++)
        g_array_index(file->branches, BranchCount, i).count = g_array_index(file->branches, BranchCount, i).count != 0;
    file->lacks_counts = true;
}

/* A sum that has a part without a count is no count either. */
static void drop_partial_counts(const GArray *files, const GPtrArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        const FunctionProfile *profiled = functions->pdata[i];
        const Step *steps = profiled->function->steps;
        for (NodeId node = 0; profiled->lacks_counts && node < profiled->function->graph->node_count; node++) {
            FileCounts *file = node && steps[node].at.file == steps[node - 1].at.file
                                   ? NULL
                                   : file_counts_find(files, steps[node].at.file);
            if (file)
                drop_counts(file);
        }
    }
}

GArray *file_counts_of(const GPtrArray *functions, const Scope *scope)
{
    g_autoptr(GArray) items = summed_items(functions, scope);
    const Item *all = (const Item *)items->data;
    GArray *files = g_array_new(false, false, sizeof(FileCounts));
    g_array_set_clear_func(files, file_counts_clear);
    g_autoptr(GHashTable) by_symbol = g_hash_table_new(NULL, NULL);
    for (guint i = 0, end = 0; i < items->len; i = end) {
        /* Labels that share a statement's place are inside a macro, and the statement speaks for them. */
        const bool gathers = all[i].kind == ITEM_OUTCOME || !all[i].outcome;
        end++;
        while (gathers && end < items->len && !compare_but_outcomes(&all[i], &all[end]))
            end++;
        FileCounts *file = file_for(files, all[i].at.file);
        if (all[i].kind == ITEM_FUNCTION)
            add_function(file, &all[i], by_symbol);
        else if (all[i].kind == ITEM_OUTCOME)
            add_branches(file, &all[i], end - i);
        else if (all[i].at.line)
            add_line(file, all[i].at.line, all[i].count);
    }
    for (guint i = 0; i < files->len; i++)
        add_lines_of_branches(&g_array_index(files, FileCounts, i));
    drop_partial_counts(files, functions);
    if (scope)
        add_what_needs_a_scope(files, functions, scope);
    return files;
}
