#include "analysis/coverage/baseline.h"

typedef struct {
    Baseline *baseline;
    const MovedLines *moved;
    GHashTable *present; /* The base's FileCounts that a later line comes from. */
} ChangeFinder;

static void add_change(const ChangeFinder *finder, bool was_covered, bool is_covered, CoverageChange change)
{
    if (was_covered != is_covered)
        g_array_append_val(was_covered ? finder->baseline->lost : finder->baseline->gained, change);
}

/* Null if the line is new, or its file does not count in the base. */
static const FileCounts *find_origin(const ChangeFinder *finder, Position at, Position *origin)
{
    const Position *found = moved_lines_origin(finder->moved, at.file, at.line);
    *origin = found ? *found : (Position){0};
    return found ? file_counts_find(finder->baseline->base->counts, found->file) : NULL;
}

static void compare_lines(const ChangeFinder *finder, const FileCounts *file)
{
    for (guint i = 0; i < file->lines->len; i++) {
        const LineCount *line = &g_array_index(file->lines, LineCount, i);
        CoverageChange change = {.kind = KIND_LINES, .at = {file->path, line->line, 0}};
        const FileCounts *base = find_origin(finder, change.at, &change.was_at);
        const LineCount *old = base ? file_counts_line(base, change.was_at.line) : NULL;
        if (base && g_hash_table_add(finder->present, (void *)base))
            finder->baseline->has_common_code |= files_share_name(base->path, file->path);
        if (old)
            add_change(finder, old->count, line->count, change);
        else if (!line->count)
            g_array_append_val(finder->baseline->unrun, change);
    }
}

/* Format 1 words a macro's conditions otherwise, so there they are known by its name and their order. */
static bool is_in_old_words(const Decision *decision)
{
    const char *colon = strstr(decision->text, "): ");
    return decision->in_macro && colon && colon < strstr(decision->text, ": ");
}

static bool are_same_test(const Decision *left, const Decision *right, bool by_macro)
{
    const size_t name = strcspn(left->text, "(:");
    return left->text == right->text || (by_macro && left->in_macro && right->in_macro &&
                                         name == strcspn(right->text, "(:") && !strncmp(left->text, right->text, name));
}

static bool are_same_choice(const BranchCount *left, const BranchCount *right, bool by_macro)
{
    return are_same_test(left->choice.decision, right->choice.decision, by_macro) &&
           left->choice.outcome->value == right->choice.outcome->value;
}

static bool has_old_words(const FileCounts *base, uint32_t line)
{
    const BranchCount *old = (const BranchCount *)base->branches->data;
    bool has = false;
    for (guint i = file_counts_first_branch(base, line); i < base->branches->len && old[i].line == line; i++)
        has |= is_in_old_words(old[i].choice.decision);
    return has;
}

/* A line may make the same test twice. */
static const BranchCount *find_branch(const FileCounts *base, uint32_t line, const FileCounts *file, guint index)
{
    const BranchCount *all = (const BranchCount *)file->branches->data,
                      *old = (const BranchCount *)base->branches->data;
    const bool by_macro = all[index].choice.decision->in_macro && has_old_words(base, line);
    guint repeats = 0;
    for (guint i = index; i && all[i - 1].line == all[index].line; i--)
        repeats += are_same_choice(&all[i - 1], &all[index], by_macro);
    for (guint i = file_counts_first_branch(base, line); i < base->branches->len && old[i].line == line; i++)
        if (are_same_choice(&old[i], &all[index], by_macro) && !repeats--)
            return &old[i];
    return NULL;
}

static void compare_branches(const ChangeFinder *finder, const FileCounts *file)
{
    for (guint i = 0; i < file->branches->len; i++) {
        const BranchCount *branch = &g_array_index(file->branches, BranchCount, i);
        CoverageChange change = {.kind = KIND_BRANCHES, .at = branch->at, .branch = branch};
        const FileCounts *base = find_origin(finder, change.at, &change.was_at);
        const BranchCount *old = base ? find_branch(base, change.was_at.line, file, i) : NULL;
        if (old)
            add_change(finder, old->count, branch->count, change);
    }
}

static const ConditionCount *find_condition(const FileCounts *base, uint32_t line, const FileCounts *file, guint index)
{
    const ConditionCount *all = (const ConditionCount *)file->conditions->data,
                         *old = (const ConditionCount *)base->conditions->data;
    const Decision *decision = condition_decision(&all[index]);
    guint repeats = 0;
    for (guint i = index; i && condition_decision(&all[i - 1])->at.line == decision->at.line; i--)
        repeats += condition_decision(&all[i - 1])->text == decision->text;
    for (guint i = file_counts_first_condition(base, line);
         i < base->conditions->len && condition_decision(&old[i])->at.line == line; i++)
        if (condition_decision(&old[i])->text == decision->text && !repeats--)
            return &old[i];
    return NULL;
}

static void compare_conditions(const ChangeFinder *finder, const FileCounts *file)
{
    for (guint i = 0; i < file->conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(file->conditions, ConditionCount, i);
        CoverageChange change = {.kind = KIND_MCDC, .at = condition_decision(condition)->at, .condition = condition};
        const FileCounts *base = find_origin(finder, change.at, &change.was_at);
        const ConditionCount *old = base ? find_condition(base, change.was_at.line, file, i) : NULL;
        if (old && !(condition_is_covered(old) ? condition : old)->is_lower_bound)
            add_change(finder, condition_is_covered(old), condition_is_covered(condition), change);
    }
}

static bool is_called(const GPtrArray *members)
{
    for (guint i = 0; i < members->len; i++)
        if (((const FunctionProfile *)members->pdata[i])->calls)
            return true;
    return false;
}

static void compare_definitions(const ChangeFinder *finder, const Coverage *coverage)
{
    for (guint i = 0; i < finder->moved->later->len; i++) {
        const GPtrArray *members = finder->moved->later->pdata[i],
                        *old = g_hash_table_lookup(finder->moved->definitions, members->pdata[0]);
        const Function *function = ((const FunctionProfile *)members->pdata[0])->function;
        const FileCounts *file = file_counts_find(coverage->counts, function->at.file);
        if (old && file && !function->is_implicit && file_counts_line(file, function->at.line))
            add_change(finder, is_called(old), is_called(members),
                       (CoverageChange){KIND_DEFINITIONS, function->at,
                                        ((const FunctionProfile *)old->pdata[0])->function->at, .function = function});
    }
}

static int compare_changes(const void *left, const void *right)
{
    return line_order(((const CoverageChange *)left)->at, ((const CoverageChange *)right)->at);
}

Baseline *baseline_new(const Coverage *base, const Coverage *coverage, const MovedLines *moved)
{
    Baseline *baseline = g_new(Baseline, 1);
    *baseline = (Baseline){base,
                           coverage->counts,
                           g_array_new(false, false, sizeof(CoverageChange)),
                           g_array_new(false, false, sizeof(CoverageChange)),
                           g_array_new(false, false, sizeof(CoverageChange)),
                           g_ptr_array_new(),
                           false};
    g_autoptr(GHashTable) present = g_hash_table_new(NULL, NULL);
    const ChangeFinder finder = {baseline, moved, present};
    /* Any two programs have a main. */
    baseline->has_common_code = g_hash_table_size(moved->definitions) > 1 && base->files->len;
    compare_definitions(&finder, coverage);
    for (guint i = 0; i < coverage->counts->len; i++) {
        const FileCounts *file = &g_array_index(coverage->counts, FileCounts, i);
        compare_lines(&finder, file);
        compare_branches(&finder, file);
        compare_conditions(&finder, file);
    }
    for (guint i = 0; i < base->counts->len; i++)
        if (!g_hash_table_contains(present, &g_array_index(base->counts, FileCounts, i)))
            g_ptr_array_add(baseline->absent, &g_array_index(base->counts, FileCounts, i));
    g_array_sort(baseline->lost, compare_changes); /* It is stable. */
    g_array_sort(baseline->gained, compare_changes);
    return baseline;
}

void baseline_lose_file(Baseline *baseline, const FileCounts *file)
{
    for (guint i = 0; i < file->lines->len; i++) {
        const LineCount *line = &g_array_index(file->lines, LineCount, i);
        const Position at = {file->path, line->line, 0};
        g_array_append_vals(baseline->lost, &(CoverageChange){.kind = KIND_LINES, .at = at, .was_at = at},
                            line->count != 0);
    }
}

void baseline_free(Baseline *baseline)
{
    g_ptr_array_unref(baseline->absent);
    g_array_unref(baseline->lost);
    g_array_unref(baseline->gained);
    g_array_unref(baseline->unrun);
    g_free(baseline);
}

guint changes_of_kind(const GArray *changes, CoverageKind kind)
{
    guint count = 0;
    for (guint i = 0; i < changes->len; i++)
        count += g_array_index(changes, CoverageChange, i).kind == kind;
    return count;
}
