#include "render/text/coverage/cover.h"

#include "analysis/coverage/advice.h"
#include "analysis/coverage/witnesses.h"
#include "render/text/coverage/missing.h"
#include "render/text/coverage/totals.h"
#include "render/text/verdicts.h"
#include "render/words.h"

enum { MOST_FILES = 4, MOST_DIFFERENCES = 3, LONG_LIST = 60 };

static void print_files_that_lack(const Console *console, const Advice *advice, guint most)
{
    Table *table = totals_table_new("file");
    for (guint i = 0; i < MIN(advice->files->len, most); i++) {
        const FileCoverage *file = advice->files->pdata[i];
        totals_table_add(table, &file->totals, printable(file_for_display(file->path)));
    }
    table_finish(console, table, NULL);
    print_rest(console, advice->files->len, most, "--by file");
}

static void print_all(const Console *console, const GArray *files, const char *heading)
{
    Table *table = totals_table_new(heading);
    for (guint i = 0; i < files->len; i++) {
        const FileCoverage *file = &g_array_index(files, FileCoverage, i);
        totals_table_add(table, &file->totals, printable(file_for_display(file->path)));
    }
    table_finish(console, table, NULL);
}

static void print_all_functions(const Console *console, const Coverage *coverage)
{
    Table *table = totals_table_new("function");
    for (guint i = 0; i < coverage->functions->len; i++) {
        const FunctionCoverage *function = &g_array_index(coverage->functions, FunctionCoverage, i);
        g_autofree char *title = definition_title(function);
        g_autofree char *place = place_text(function->profiled->function->at);
        totals_table_add(table, &function->totals, g_strconcat(title, "  ", place, NULL));
    }
    table_finish(console, table, NULL);
}

static void print_never_called(const Console *console, const GPtrArray *functions, guint most)
{
    if (!functions->len)
        return;
    g_autoptr(GString) names = g_string_new("");
    g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint shown = 0;
    for (; shown < functions->len && (most == G_MAXUINT || names->len < LONG_LIST); shown++) {
        g_autofree char *title = definition_title(functions->pdata[shown]);
        g_autofree char *place = place_text(((FunctionCoverage *)functions->pdata[shown])->profiled->function->at);
        g_string_append_printf(names, "%s%s", shown ? ", " : "", title);
        if (!g_hash_table_add(named, g_steal_pointer(&title)))
            g_string_append_printf(names, " at %s", place);
    }
    if (shown < functions->len)
        g_string_append_printf(names, " and %u more", functions->len - shown);
    fprintf(console->stream, "\n%sNever called:%s %s\n", console->strong, console->plain, names->str);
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

static void print_differences(const Console *console, const MissingPath *missing, guint most)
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
    fprintf(console->stream, "      %s%s", opening, nearest && choices->len ? "" : "\n");
    for (guint i = 0; i < shown; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        g_autofree char *text = printable(choice.decision->text);
        g_autofree char *outcome = outcome_text(choice.outcome);
        g_autofree char *line = line_text(missing->path.function, choice.decision->at);
        fprintf(console->stream, "%s `%s` %s%s%s %s(%s)%s\n",
                i         ? "        and"
                : nearest ? ""
                          : "           ",
                text, console->strong, outcome, console->plain, console->faint, line, console->plain);
    }
    if (choices->len > shown)
        fprintf(console->stream, "        %sand %u more (--all)%s\n", console->faint, choices->len - shown,
                console->plain);
}

static void print_missing(const Console *console, Suggestion suggestion, guint most_differences)
{
    const MissingPath *missing = suggestion.missing;
    const Function *function = missing->path.function;
    g_autofree char *title = profiled_title(suggestion.function->profiled), *id = path_id(&missing->path),
                    *place = place_text(function->at);
    static const char *const marks[VERDICT_COUNT] = {"", "; solve has an input", "; impossible"};
    g_autoptr(GString) gain = g_string_new("");
    append_gain(gain, missing->new_statements, "statement", "statements");
    append_gain(gain, missing->new_branches, "branch", "branches");
    append_gain(gain, missing->new_pairs, "def-use pair", "def-use pairs");
    fprintf(console->stream, "  %s%s #%s%s   %s%s%s   %s%s\n", console->strong, title, id, console->plain,
            console->accent, place, console->plain, gain->len ? gain->str : "a new combination of branches",
            marks[missing->verdict]);
    print_differences(console, missing, most_differences);
}

static void print_suggestions(const Console *console, const Project *project, const GArray *suggestions, guint most)
{
    if (!suggestions->len)
        return;
    fprintf(console->stream, "\n%sPaths to test next%s\n", console->strong, console->plain);
    for (guint i = 0; i < MIN(suggestions->len, most); i++)
        print_missing(console, g_array_index(suggestions, Suggestion, i), most == G_MAXUINT ? most : MOST_DIFFERENCES);
    const Suggestion *best = &g_array_index(suggestions, Suggestion, 0);
    print_how_to_show(console, project, best->function->profiled, &best->missing->path);
}

static void print_pair(const Console *console, const Function *function, const Pair *pair)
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
    fprintf(console->stream, "  %s%s%s %s %s, used at %s:%u\n", console->strong, name, console->plain, how, origin, use,
            to.column);
}

static void print_missing_pairs(const Console *console, const FunctionCoverage *function)
{
    if (!function->missing_pairs->len)
        return;
    g_autofree char *title = definition_title(function);
    fprintf(console->stream, "\n%sValues that never reached their use in %s%s\n", console->strong, title,
            console->plain);
    for (guint i = 0; i < function->missing_pairs->len; i++)
        print_pair(console, function->profiled->function, &g_array_index(function->missing_pairs, Pair, i));
    const Ratio pairs = function->totals.kinds[KIND_DEF_USE];
    print_rest(console, (guint)(pairs.total - pairs.covered), function->missing_pairs->len, "--all");
}

static void print_completing(const Console *console, const Advice *advice, guint most)
{
    guint count = 0, shown = 0;
    for (guint i = 0; i < advice->functions->len; i++)
        count += ((const FunctionCoverage *)advice->functions->pdata[i])->completing->len;
    g_autofree char *paths = counted(count, "more path");
    fprintf(console->stream, "\n%s%s%s%s\n", console->strong, count ? paths : "No path is needed",
            count ? " would complete branch coverage" : " to complete branch coverage", console->plain);
    for (guint i = 0; i < advice->functions->len; i++) {
        const FunctionCoverage *function = advice->functions->pdata[i];
        const GArray *completing = function->completing;
        for (guint j = 0; j < completing->len && shown < most; j++, shown++)
            print_missing(console,
                          (Suggestion){.function = function, .missing = &g_array_index(completing, MissingPath, j)},
                          G_MAXUINT);
    }
    print_rest(console, count, shown, "--all");
}

static void print_likely_bugs(const Console *console, const Coverage *coverage, guint most)
{
    g_autoptr(GArray) dead = g_array_new(false, false, sizeof(DeadOutcome));
    for (guint i = 0; i < coverage->functions->len; i++) {
        const GArray *own = g_array_index(coverage->functions, FunctionCoverage, i).dead;
        g_array_append_vals(dead, own->data, own->len);
    }
    print_dead_outcomes(console, dead, most);
}

void cover_print(const Console *console, const Project *project, const Coverage *coverage, CoverView view, guint most)
{
    if (!coverage->functions->len) {
        fputs("There is no code to measure.\n", console->stream);
        return;
    }
    if (view == COVER_MISSING) {
        missing_print(console, coverage);
        return;
    }
    g_auto(Advice) advice = advice_on(coverage);
    totals_print(console, coverage);
    if (view == COVER_BY_FILE) {
        print_all(console, coverage->files, "file");
    } else if (view == COVER_BY_FOLDER) {
        g_autoptr(GArray) folders = coverage_by_folder(coverage);
        print_all(console, folders, "folder, with those inside it");
    } else if (view == COVER_BY_FUNCTION) {
        print_all_functions(console, coverage);
    } else if (view == COVER_COMPLETING) {
        print_completing(console, &advice, most);
    } else if (view != COVER_TOTALS) {
        if (view == COVER_OVERVIEW && coverage->totals.without_paths < coverage->measured)
            fprintf(console->stream,
                    "%sA path is one whole way through a function, or through one turn of a loop. Two tests can take\n"
                    "every branch of three ifs in a row, but only two of their eight paths, so this is a high bar.%s\n",
                    console->faint, console->plain);
        if (coverage->files->len > 1)
            print_files_that_lack(console, &advice, most == G_MAXUINT ? most : MIN(most, MOST_FILES));
        print_never_called(console, advice.never_called, most);
        print_likely_bugs(console, coverage, most);
        for (guint i = 0; view == COVER_DETAIL && i < advice.functions->len; i++)
            print_missing_pairs(console, advice.functions->pdata[i]);
        print_suggestions(console, project, advice.suggestions, most);
        if (view == COVER_OVERVIEW && advice.files->len)
            fprintf(console->stream, "%sSee what did not run: footpath cover --missing, or footpath show FILE\n",
                    advice.suggestions->len ? "" : "\n");
    }
}

void witnesses_print(const Console *console, const Path *path, const GArray *witnesses)
{
    g_autofree char *title = function_title(path->function), *id = path_id(path), *summary = path_summary(path);
    fprintf(console->stream, "%s%s #%s%s   %s\n", console->strong, title, id, console->plain, summary);
    print_decisions(console, path, 0, G_MAXUINT);
    if (!witnesses->len)
        fputs("\nNo run has taken it.\n", console->stream);
    Table *table = table_new((const char *const[]){">count", "run", "label", NULL});
    for (guint i = 0; i < witnesses->len; i++) {
        const Witness *witness = &g_array_index(witnesses, Witness, i);
        table_add(table, (char *[]){grouped(witness->count), witness->run ? short_id(witness->run->id) : g_strdup("-"),
                                    printable(witness->run ? witness->run->label : "(runs without a label)")});
    }
    table_finish(console, table, NULL);
}
