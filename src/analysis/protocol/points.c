#include "analysis/protocol/points.h"

#include "base/file_names.h"
#include "base/suggestion.h"

static bool is_on(const ExpressionTerm *term, Position at)
{
    return term->file && at.line == term->line && file_matches(term->file, at.file);
}

bool point_is_at(const ExpressionTerm *term, const Function *function, NodeId node)
{
    const Step *own = &function->steps[node];
    if (!is_on(term, own->at))
        return false;
    for (NodeId other = 0; other < function->graph->node_count; other++) {
        const Step *step = &function->steps[other];
        if (step->kind == STEP_STATEMENT && is_same_line(step->at, own->at) &&
            (step->at.column != own->at.column ? step->at.column < own->at.column : step->site < own->site))
            return false;
    }
    return true;
}

/* The statements nearest to a point's line, in the files that it names. A line of 0 means that there is none. */
typedef struct {
    Position before, on, after;
    GHashTable *files; /* All that have statements, and whether it names them. */
} PointSearch;

static void survey_statement(PointSearch *survey, const ExpressionTerm *term, Position at)
{
    if (!g_hash_table_contains(survey->files, at.file))
        g_hash_table_insert(survey->files, (void *)at.file, GINT_TO_POINTER(file_matches(term->file, at.file)));
    if (!g_hash_table_lookup(survey->files, at.file))
        return;
    if (at.line == term->line)
        survey->on = at;
    else if (at.line < term->line && at.line > survey->before.line)
        survey->before = at;
    else if (at.line > term->line && (!survey->after.line || at.line < survey->after.line))
        survey->after = at;
}

static bool fail_for_file(const PointSearch *survey, const ExpressionTerm *term, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GList) files = g_hash_table_get_keys(survey->files);
    for (const GList *file = files; file; file = file->next)
        g_ptr_array_add(names, g_path_get_basename(file->data));
    g_autofree char *base = g_path_get_basename(term->file), *suggestion = suggestion_for(base, names);
    return fail(error, "no traced code is in a file named %s\n%s", term->file,
                suggestion ? suggestion : "footpath cover --by file lists the files.");
}

static bool fail_for_line(const PointSearch *survey, const ExpressionTerm *term, GError **error)
{
    const uint32_t before = survey->before.line, after = survey->after.line;
    g_autofree char *nearest = before && after ? g_strdup_printf("are at lines %u and %u", before, after)
                                               : g_strdup_printf("is at line %u", MAX(before, after));
    return fail(error, "no statement starts at %s\nThe nearest %s.", term->text, nearest);
}

bool point_verify(const Expression *expression, guint symbol, const GPtrArray *functions, GError **error)
{
    const ExpressionTerm *term = expression_term(expression, symbol);
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    PointSearch survey = {.files = files};
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        for (NodeId node = 0; node < function->graph->node_count; node++)
            if (function->steps[node].kind == STEP_STATEMENT)
                survey_statement(&survey, term, function->steps[node].at);
    }
    if (!survey.on.line)
        return (survey.before.line || survey.after.line ? fail_for_line : fail_for_file)(&survey, term, error);
    for (guint other = 0; other < symbol; other++)
        if (is_on(expression_term(expression, other), survey.on))
            return fail(error, "%s and %s are the same line\nWrite it the same way each time.",
                        expression_term(expression, other)->text, term->text);
    return true;
}
