#include "render/cover.h"

#include "render/rulings.h"
#include "render/table.h"

#include <math.h>

enum { MOST_FILES = 4, MOST_DIFFERENCES = 3, WIDEST_CONDITION = 72, LONG_LIST = 60 };

static const char *const kind_titles[KIND_COUNT] = {"functions", "lines", "branches", "paths", "def-use"};

char *percent_text(double percent)
{
    return isnan(percent) ? g_strdup("-") : g_strdup_printf("%.1f%%", floor(percent * 10 + 1e-9) / 10);
}

char *ratio_text(const Totals *totals, CoverageKind kind)
{
    g_autofree char *covered = grouped(totals->kinds[kind].covered);
    g_autofree char *total = kind == KIND_PATHS ? grouped_big(totals->paths) : grouped(totals->kinds[kind].total);
    return g_strconcat(totals_are_at_least(totals, kind) ? "at least " : "", covered, " of ", total, NULL);
}

static void print_totals(const Page *page, const Coverage *coverage)
{
    for (CoverageKind kind = 0; kind < KIND_COUNT; kind++) {
        g_autofree char *percent = percent_text(totals_percent(&coverage->totals, kind));
        g_autofree char *ratio = ratio_text(&coverage->totals, kind);
        fprintf(page->stream, "%-9s  %s%6s%s  ", kind_titles[kind], page->strong, percent, page->plain);
        const FunctionCoverage *first = (const FunctionCoverage *)coverage->functions->data;
        if (kind >= KIND_PATHS && coverage->totals.without_paths == coverage->functions->len) {
            fputs("an edge profile holds no paths\n", page->stream);
            continue;
        }
        if (kind == KIND_PATHS && coverage->functions->len > 1)
            fputs("the mean over functions; in all, ", page->stream);
        else if (kind == KIND_PATHS && first->by_basis)
            fprintf(page->stream, "%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " independent paths; in all, ",
                    first->score.covered, first->score.total);
        g_autofree char *impossible = grouped(coverage->totals.impossible);
        if (kind == KIND_PATHS && coverage->totals.impossible)
            fprintf(page->stream, "%s, besides %s impossible\n", ratio, impossible);
        else
            fprintf(page->stream, "%s\n", ratio);
    }
    g_autofree char *left_out = counted(coverage->totals.without_paths, "function");
    if (coverage->totals.without_paths && coverage->totals.without_paths < coverage->functions->len)
        fprintf(page->stream, "Paths and def-use leave out %s with only an edge profile.\n", left_out);
    if (coverage->totals.impossible && !coverage->scores_by_verdicts)
        fputs("The percentage of paths still demands the impossible ones; with --use-verdicts it does not.\n",
              page->stream);
}

static Table *totals_table_new(const char *subject)
{
    return table_new(
        (const char *const[]){">lines", ">branches", ">paths", ">def-use", ">lines not run", subject, NULL});
}

static void add_totals(Table *table, const Totals *totals, char *name)
{
    const Ratio lines = totals->kinds[KIND_LINES];
    table_add(table, (char *[]){percent_text(totals_percent(totals, KIND_LINES)),
                                percent_text(totals_percent(totals, KIND_BRANCHES)),
                                percent_text(totals_percent(totals, KIND_PATHS)),
                                percent_text(totals_percent(totals, KIND_DEF_USE)),
                                grouped(lines.total - lines.covered), name});
}

static void print_files_that_lack(const Page *page, const Advice *advice, guint most)
{
    Table *table = totals_table_new("file");
    for (guint i = 0; i < MIN(advice->files->len, most); i++) {
        const FileCoverage *file = advice->files->pdata[i];
        add_totals(table, &file->totals, printable(file_for_display(file->path)));
    }
    table_finish(page, table, NULL);
    print_rest(page, advice->files->len, most, "--by file");
}

static void print_all_files(const Page *page, const Coverage *coverage)
{
    Table *table = totals_table_new("file");
    for (guint i = 0; i < coverage->files->len; i++) {
        const FileCoverage *file = &g_array_index(coverage->files, FileCoverage, i);
        add_totals(table, &file->totals, printable(file_for_display(file->path)));
    }
    table_finish(page, table, NULL);
}

static void print_all_functions(const Page *page, const Coverage *coverage)
{
    Table *table = totals_table_new("function");
    for (guint i = 0; i < coverage->functions->len; i++) {
        const FunctionCoverage *function = &g_array_index(coverage->functions, FunctionCoverage, i);
        g_autofree char *title = subject_title(function->subject);
        g_autofree char *place = place_text(function->subject->function->at);
        add_totals(table, &function->totals, g_strconcat(title, "  ", place, NULL));
    }
    table_finish(page, table, NULL);
}

static void print_never_called(const Page *page, const GPtrArray *functions, guint most)
{
    if (!functions->len)
        return;
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint shown = 0;
    for (; shown < functions->len && (most == G_MAXUINT || names->len < LONG_LIST); shown++) {
        g_autofree char *title = subject_title(((FunctionCoverage *)functions->pdata[shown])->subject);
        g_autofree char *place = place_text(((FunctionCoverage *)functions->pdata[shown])->subject->function->at);
        g_string_append_printf(names, "%s%s", shown ? ", " : "", title);
        if (!g_hash_table_add(named, g_steal_pointer(&title)))
            g_string_append_printf(names, " at %s", place);
    }
    if (shown < functions->len)
        g_string_append_printf(names, " and %u more", functions->len - shown);
    fprintf(page->stream, "\n%sNever called:%s %s\n", page->strong, page->plain, names->str);
}

static void append_gain(GString *text, guint count, const char *one, const char *several)
{
    if (count)
        g_string_append_printf(text, "%s%u %s", text->len ? ", " : "adds ", count, count == 1 ? one : several);
}

static bool has_hidden_branch(const Path *path)
{
    const Function *function = path->function;
    for (guint i = 0; i < path->edges->len; i++)
        if (function->steps[function->graph->edges[g_array_index(path->edges, EdgeId, i)].from].kind == STEP_HIDDEN)
            return true;
    return false;
}

static void print_differences(const Page *page, const MissingPath *missing, guint most)
{
    g_autoptr(GArray) choices = missing_path_differences(missing);
    g_autofree char *nearest = missing->nearest ? path_id(missing->nearest) : NULL;
    g_autofree char *summary = path_summary(&missing->path);
    const guint shown = choices->len - 1 > most ? MIN(choices->len, most) : choices->len; /* "1 more" saves no line. */
    g_autofree char *parting =
        nearest && !choices->len ? line_text(missing->path.function, missing_path_parting(missing)->at) : NULL;
    g_autofree char *opening =
        !nearest ? g_strconcat(summary,
                               choices->len                        ? ", with"
                               : has_hidden_branch(&missing->path) ? ", by branches that a macro or the compiler made"
                                                                   : "",
                               NULL)
        : choices->len
            ? g_strdup_printf("as in #%s, but with", nearest)
            : g_strdup_printf("as in #%s, but by a branch that a macro or the compiler made, at %s", nearest, parting);
    fprintf(page->stream, "      %s%s", opening, nearest && choices->len ? "" : "\n");
    for (guint i = 0; i < shown; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        g_autofree char *text = printable_within(choice.decision->text, WIDEST_CONDITION);
        g_autofree char *outcome = outcome_text(choice.outcome);
        g_autofree char *line = line_text(missing->path.function, choice.decision->at);
        fprintf(page->stream, "%s `%s` %s%s%s %s(%s)%s\n",
                i         ? "        and"
                : nearest ? ""
                          : "           ",
                text, page->strong, outcome, page->plain, page->faint, line, page->plain);
    }
    if (choices->len > shown)
        fprintf(page->stream, "        %sand %u more%s\n", page->faint, choices->len - shown, page->plain);
}

static void print_missing(const Page *page, Suggestion suggestion, guint most_differences)
{
    const MissingPath *missing = suggestion.missing;
    const Function *function = missing->path.function;
    g_autofree char *title = subject_title(suggestion.function->subject), *id = path_id(&missing->path),
                    *place = place_text(function->at);
    static const char *const marks[VERDICT_COUNT] = {"", "; solve has an input", "; impossible"};
    g_autoptr(GString) gain = g_string_new("");
    append_gain(gain, missing->new_statements, "statement", "statements");
    append_gain(gain, missing->new_branches, "branch", "branches");
    append_gain(gain, missing->new_pairs, "def-use pair", "def-use pairs");
    fprintf(page->stream, "  %s%s #%s%s   %s%s%s   %s%s\n", page->strong, title, id, page->plain, page->accent, place,
            page->plain, gain->len ? gain->str : "a new combination of branches", marks[missing->verdict]);
    print_differences(page, missing, most_differences);
}

static void print_suggestions(const Page *page, const Project *project, const GArray *suggestions, guint most)
{
    if (!suggestions->len)
        return;
    fprintf(page->stream, "\n%sPaths to test next%s\n", page->strong, page->plain);
    for (guint i = 0; i < MIN(suggestions->len, most); i++)
        print_missing(page, g_array_index(suggestions, Suggestion, i), most == G_MAXUINT ? most : MOST_DIFFERENCES);
    const Suggestion *best = &g_array_index(suggestions, Suggestion, 0);
    print_how_to_show(page, project, best->function->subject, &best->missing->path);
}

static void print_pair(const Page *page, const Function *function, const Pair *pair)
{
    const Step *start = pair->definition ? NULL : &function->steps[pair->start];
    const Position from = pair->definition ? pair->definition->at : function->steps[pair->start].at, to = pair->use->at;
    const char *how = !start                           ? "set at"
                      : start->kind == STEP_LOOP_START ? "left by an earlier turn of"
                                                       : "as it was at";
    const bool is_in_own_file = from.file == function->at.file && to.file == function->at.file;
    g_autofree char *name = printable(function->variables[pair->use->variable]);
    g_autofree char *origin = start ? step_text(function, start) : line_text(function, from);
    g_autofree char *use = is_in_own_file ? g_strdup_printf("%u", to.line) : place_text(to);
    fprintf(page->stream, "  %s%s%s %s %s, used at %s:%u\n", page->strong, name, page->plain, how, origin, use,
            to.column);
}

static void print_missing_pairs(const Page *page, const FunctionCoverage *function)
{
    if (!function->missing_pairs->len)
        return;
    g_autofree char *title = subject_title(function->subject);
    fprintf(page->stream, "\n%sValues that never reached their use in %s%s\n", page->strong, title, page->plain);
    for (guint i = 0; i < function->missing_pairs->len; i++)
        print_pair(page, function->subject->function, &g_array_index(function->missing_pairs, Pair, i));
    const Ratio pairs = function->totals.kinds[KIND_DEF_USE];
    print_rest(page, (guint)(pairs.total - pairs.covered), function->missing_pairs->len, "--all");
}

static void print_completing(const Page *page, const Advice *advice, guint most)
{
    guint count = 0, shown = 0;
    for (guint i = 0; i < advice->functions->len; i++)
        count += ((const FunctionCoverage *)advice->functions->pdata[i])->completing->len;
    g_autofree char *paths = counted(count, "more path");
    fprintf(page->stream, "\n%s%s%s%s\n", page->strong, count ? paths : "No path is needed",
            count ? " would complete branch coverage" : " to complete branch coverage", page->plain);
    for (guint i = 0; i < advice->functions->len; i++) {
        const FunctionCoverage *function = advice->functions->pdata[i];
        const GArray *completing = function->completing;
        for (guint j = 0; j < completing->len && shown < most; j++, shown++)
            print_missing(page, (Suggestion){function, &g_array_index(completing, MissingPath, j)}, G_MAXUINT);
    }
    print_rest(page, count, shown, "--all");
}

static void print_likely_bugs(const Page *page, const Coverage *coverage, guint most)
{
    g_autoptr(GArray) dead = g_array_new(false, false, sizeof(DeadOutcome));
    for (guint i = 0; i < coverage->functions->len; i++) {
        const GArray *own = g_array_index(coverage->functions, FunctionCoverage, i).dead;
        g_array_append_vals(dead, own->data, own->len);
    }
    print_dead_outcomes(page, dead, most);
}

void cover_print(const Page *page, const Project *project, const Coverage *coverage, CoverView view, guint most)
{
    if (!coverage->functions->len) {
        fputs("There is no code to measure.\n", page->stream);
        return;
    }
    g_auto(Advice) advice = advice_on(coverage);
    print_totals(page, coverage);
    if (view == COVER_BY_FILE) {
        print_all_files(page, coverage);
    } else if (view == COVER_BY_FUNCTION) {
        print_all_functions(page, coverage);
    } else if (view == COVER_COMPLETING) {
        print_completing(page, &advice, most);
    } else {
        if (coverage->files->len > 1)
            print_files_that_lack(page, &advice, most == G_MAXUINT ? most : MIN(most, MOST_FILES));
        print_never_called(page, advice.never_called, most);
        print_likely_bugs(page, coverage, most);
        for (guint i = 0; view == COVER_DETAIL && i < advice.functions->len; i++)
            print_missing_pairs(page, advice.functions->pdata[i]);
        print_suggestions(page, project, advice.suggestions, most);
    }
}

void witnesses_print(const Page *page, const Path *path, const GArray *witnesses)
{
    g_autofree char *title = function_title(path->function), *id = path_id(path), *summary = path_summary(path);
    fprintf(page->stream, "%s%s #%s%s   %s\n", page->strong, title, id, page->plain, summary);
    print_decisions(page, path, 0, G_MAXUINT);
    if (!witnesses->len)
        fputs("\nNo run has taken it.\n", page->stream);
    Table *table = table_new((const char *const[]){">count", "run", "label", NULL});
    for (guint i = 0; i < witnesses->len; i++) {
        const Witness *witness = &g_array_index(witnesses, Witness, i);
        table_add(table, (char *[]){grouped(witness->count), witness->run ? short_id(witness->run->id) : g_strdup("-"),
                                    printable(witness->run ? witness->run->label : "(runs without a label)")});
    }
    table_finish(page, table, NULL);
}
