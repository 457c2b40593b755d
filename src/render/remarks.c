#include "render/remarks.h"

#include "analysis/coverage/mcdc/independence.h"
#include "base/cxx_names.h"
#include "render/words.h"

char *range_text(LineRange range)
{
    return g_strdup_printf(range.first == range.last ? "line %u" : "lines %u-%u", range.first, range.last);
}

char *in_backquotes(const char *text)
{
    return g_strconcat("`", text, "`", NULL);
}

static char *quoted_condition(const Decision *decision, Quoter *quote)
{
    g_autofree char *text = printable(decision->text);
    return quote(text);
}

/* "`n > 0` VERB true" */
static char *choice_text(const BranchCount *branch, const char *verb, Quoter *quote)
{
    if (branch->choice.decision->outcome_count == 1 && !branch->choice.decision->at.file)
        return g_strdup_printf("the catch handler %s entered", verb);
    g_autofree char *condition = quoted_condition(branch->choice.decision, quote),
                    *outcome = outcome_text(branch->choice.outcome), *quoted = quote(outcome);
    const char *value = branch->choice.outcome->value;
    return g_strdup_printf("%s %s %s", condition, verb,
                           g_str_equal(value, "default")       ? "a value without a case"
                           : IS_ONE_OF(value, "true", "false") ? value
                                                               : quoted);
}

static void append_vector(GString *text, const BooleanExpression *expression, const char *vector, Quoter *quote)
{
    const char *separator = "";
    for (uint32_t i = 0; i < expression->count; i++) {
        if (vector[i] == WAS_SKIPPED)
            continue;
        g_autofree char *condition = quoted_condition(expression->conditions[i].decision, quote);
        g_string_append_printf(text, "%s%s %s", separator, condition, vector[i] == WAS_TRUE ? "true" : "false");
        separator = ", ";
    }
}

char *unshown_text(const ConditionCount *condition, Quoter *quote)
{
    g_autofree char *name = quoted_condition(condition_decision(condition), quote);
    g_auto(GStrv) vectors = independence_advice(condition->expression, condition->index, condition->is_shown);
    GString *text = g_string_new(name);
    g_string_append(text, !*vectors ? " cannot change the result"
                          : condition->is_lower_bound
                              ? " may not be shown to matter, as the data lacks some paths: test "
                              : " is not shown to matter: test ");
    for (char **vector = vectors; *vector; vector++)
        append_vector(g_string_append(text, vector == vectors ? "" : "; and test "), condition->expression, *vector,
                      quote);
    g_autofree char *title = condition->has_others && *vectors
                                 ? profiled_title(&(FunctionProfile){.function = condition->function})
                                 : NULL,
                    *function = title ? quote(title) : NULL;
    if (function)
        g_string_append_printf(text, ", in %s", function);
    return g_string_free(text, false);
}

static void remark_clear(void *remark)
{
    g_free(((Remark *)remark)->text);
}

static GArray *remarks_new(void)
{
    GArray *remarks = g_array_new(false, false, sizeof(Remark));
    g_array_set_clear_func(remarks, remark_clear);
    return remarks;
}

static void add_remark(GArray *remarks, Position at, char *text) /* NOLINT(readability-non-const-parameter) */
{
    g_array_append_vals(remarks, &(Remark){.at = at, .text = text}, 1);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void remark_on(GArray *remarks, Position at, const Decision *decision, bool is_of_mcdc, char *text)
{
    g_array_append_vals(remarks, &(Remark){at, text, decision, is_of_mcdc}, 1);
}

static int compare_remarks(const void *left, const void *right)
{
    const Position *first = &((const Remark *)left)->at, *second = &((const Remark *)right)->at;
    return first->line == second->line ? COMPARE(first->column, second->column) : COMPARE(first->line, second->line);
}

static bool has_run(const FileCounts *file, uint32_t number)
{
    const LineCount *line = file_counts_line(file, number);
    return !line || line->count;
}

GArray *remarks_on(const FileCounts *file, Quoter *quote)
{
    GArray *remarks = remarks_new();
    for (guint i = 0; i < file->branches->len; i++) {
        const BranchCount *branch = &g_array_index(file->branches, BranchCount, i);
        if (branch->count || !has_run(file, branch->line))
            continue;
        if (branch->reached || branch->choice.decision->outcome_count == 1) {
            remark_on(remarks, branch->at, branch->choice.decision, false, choice_text(branch, "was never", quote));
        } else if (!branch->outcome) {
            g_autofree char *condition = quoted_condition(branch->choice.decision, quote);
            remark_on(remarks, branch->at, branch->choice.decision, false,
                      g_strconcat(condition, " was never tested", NULL));
        }
    }
    for (guint i = 0; i < file->conditions->len; i++) {
        const ConditionCount *condition = &g_array_index(file->conditions, ConditionCount, i);
        const Position start = condition->expression->conditions->decision->at;
        if (!condition_is_covered(condition) && condition_decision(condition)->operand.expression &&
            (start.file != file->path || has_run(file, start.line)))
            remark_on(remarks, condition_decision(condition)->at, condition_decision(condition), true,
                      unshown_text(condition, quote));
    }
    g_array_sort(remarks, compare_remarks);
    return remarks;
}

/* Of a line: how many changes from there on are in a run of listed lines, and the last of those lines. */
static guint measure_run(const CoverageChange *changes, guint count, const Baseline *baseline, uint32_t *last)
{
    const FileCounts *file = file_counts_find(baseline->files, changes->at.file);
    const LineCount *line =
        file_counts_line(file ? file : file_counts_find(baseline->base->counts, changes->at.file), changes->at.line);
    guint length = 1;
    for (; length < count && changes[length].at.file == changes->at.file; length++) {
        const CoverageChange *change = &changes[length];
        if (change->at.line == line->line)
            continue;
        if (change->kind != KIND_LINES || change->at.line != line[1].line)
            break;
        line++;
    }
    *last = line->line;
    return length;
}

static char *text_of_change(const CoverageChange *change, bool is_lost, Quoter *quote)
{
    if (change->kind == KIND_BRANCHES)
        return choice_text(change->branch, is_lost ? "is no longer ever" : "is now sometimes", quote);
    g_autofree char *bare = change->kind == KIND_MCDC
                                ? NULL
                                : name_without_template_arguments(name_abridged(change->function->short_name)),
                    *title = bare ? name_title(bare) : NULL,
                    *name = bare ? quote(title) : quoted_condition(condition_decision(change->condition), quote);
    return g_strconcat(name, is_lost ? " is no longer " : " is now ", bare ? "called" : "shown to matter", NULL);
}

GArray *remarks_on_changes(const Baseline *baseline, bool is_lost, Quoter *quote)
{
    const GArray *changes = is_lost ? baseline->lost : baseline->gained;
    GArray *remarks = remarks_new();
    const CoverageChange *all = (const CoverageChange *)changes->data;
    for (guint i = 0, length = 1; i < changes->len; i += length, length = 1) {
        if (all[i].kind != KIND_LINES) {
            add_remark(remarks, all[i].at, text_of_change(&all[i], is_lost, quote));
            continue;
        }
        LineRange range = {all[i].at.line, 0};
        length = measure_run(&all[i], changes->len - i, baseline, &range.last);
        g_autofree char *lines = range_text(range);
        add_remark(
            remarks, all[i].at,
            g_strconcat(lines, is_lost ? " no longer run" : " now run", range.first == range.last ? "s" : "", NULL));
    }
    return remarks;
}

char *changes_text(const GArray *changes)
{
    static const struct {
        CoverageKind kind;
        const char *noun;
    } nouns[] = {{KIND_DEFINITIONS, "function"},
                 {KIND_LINES, "line"},
                 {KIND_BRANCHES, "outcome"},
                 {KIND_MCDC, "MC/DC condition"}};
    GString *text = g_string_new(changes->len ? "" : "nothing");
    for (guint i = 0, told = 0; i < G_N_ELEMENTS(nouns); i++) {
        const guint count = changes_of_kind(changes, nouns[i].kind);
        g_autofree char *part = counted(count, nouns[i].noun);
        told += count;
        if (count)
            g_string_append_printf(text, "%s%s", !text->len ? "" : told == changes->len ? " and " : ", ", part);
    }
    return g_string_free(text, false);
}
