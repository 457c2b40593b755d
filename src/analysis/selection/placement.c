#include "analysis/selection/placement.h"

#include "analysis/selection/statements.h"

/* With one of these, a statement acts without being run, or is entered from elsewhere. */
#define NON_LOCAL_WORDS "case default static extern thread_local _Thread_local __thread constexpr __label__"
#define STRUCTURE_WORDS "; { } if else for while do switch try catch"

typedef struct {
    Syntax before, after;
    GHashTable *by_end_line; /* A GPtrArray of the Functions that end on each. */
} EditPlacer;

/* The functions that have one body, as a template's instantiations do. */
typedef struct {
    GPtrArray *functions;
    guint name, open, close; /* Tokens. */
} FunctionBody;

static Position position_of(const EditPlacer *placer, const Function *function, guint index)
{
    const Lexeme *lexeme = &placer->before.lexemes[MIN(index, placer->before.count - 1)];
    return (Position){function->at.file, lexeme->line, lexeme->column};
}

/* Returns the token that names the function, if its header leads straight to this brace; or NO_LEXEME. */
static guint name_before(const EditPlacer *placer, const Function *function, guint open)
{
    const Syntax *syntax = &placer->before;
    const Lexeme *brace = &syntax->lexemes[open];
    if (syntax_has(syntax, open - 1, "= , ( {") || brace->line < function->at.line ||
        (brace->line == function->at.line && brace->column < function->at.column))
        return NO_LEXEME;
    for (guint at = open; at && !syntax_has(syntax, at - 1, "; { (");) {
        at = MIN(syntax->partner[at - 1], at - 1);
        const Lexeme *lexeme = &syntax->lexemes[at];
        if (lexeme->line < function->at.line ||
            (lexeme->line == function->at.line && lexeme->column <= function->at.column))
            return lexeme->line == function->at.line ? at : NO_LEXEME;
    }
    return NO_LEXEME;
}

/* The innermost. Its `functions` are empty if there is none. */
static FunctionBody body_around(const EditPlacer *placer, guint gap)
{
    const Syntax *syntax = &placer->before;
    FunctionBody body = {g_ptr_array_new(), 0, syntax->enclosing[gap], 0};
    for (; body.open != NO_LEXEME; body.open = syntax->enclosing[body.open]) {
        body.close = syntax->partner[body.open];
        const GPtrArray *ending =
            syntax_has(syntax, body.close, "}")
                ? g_hash_table_lookup(placer->by_end_line, GUINT_TO_POINTER(syntax->lexemes[body.close].line))
                : NULL;
        for (guint i = 0; ending && i < ending->len; i++) {
            const guint name = name_before(placer, ending->pdata[i], body.open);
            if (name == NO_LEXEME || (body.functions->len && name < body.name))
                continue;
            g_ptr_array_set_size(body.functions, name > body.name ? 0 : (gint)body.functions->len);
            g_ptr_array_add(body.functions, ending->pdata[i]);
            body.name = name;
        }
        if (body.functions->len)
            break;
    }
    return body;
}

/* Projects spell it through macros, such as FMT_CONSTEXPR. */
static bool may_run_while_compiling(const Syntax *syntax, const FunctionBody *body)
{
    for (guint at = body->open; at && (at > body->name || !syntax_has(syntax, at - 1, "; { }")); at--) {
        g_autofree char *word = g_ascii_strdown(syntax->lexemes[at - 1].text, syntax->lexemes[at - 1].length);
        if (strstr(word, "constexpr") || strstr(word, "consteval"))
            return true;
    }
    return false;
}

static bool has_directive(const Syntax *syntax, LexemeSpan span)
{
    while (span.first < span.end && !syntax->lexemes[span.first].in_directive)
        span.first++;
    return span.first < span.end;
}

/* Fails unless each compiled function has code there: one that has none may be told apart by `if constexpr`. */
static bool add_span(const EditPlacer *placer, const FunctionBody *body, LexemeSpan span, GArray *step_sets)
{
    const guint before = step_sets->len;
    bool has_all = span.first < span.end;
    for (guint i = 0; has_all && i < body->functions->len; i++) {
        const Function *function = body->functions->pdata[i];
        has_all = step_sets_add(step_sets, function, position_of(placer, function, span.first),
                                position_of(placer, function, span.end - 1));
    }
    g_array_set_size(step_sets, has_all ? step_sets->len : before);
    return has_all;
}

static void add_whole(const FunctionBody *body, GArray *step_sets)
{
    for (guint i = 0; i < body->functions->len; i++) {
        const Function *function = body->functions->pdata[i];
        step_sets_add(step_sets, function, (Position){function->at.file, 0, 0},
                      (Position){function->at.file, UINT32_MAX, 0});
    }
}

/* A macro may hide a label, so the map is asked too. */
static bool is_jumped_to(const EditPlacer *placer, const FunctionBody *body, guint index)
{
    const Function *function = body->functions->pdata[0];
    const Position at = position_of(placer, function, index);
    for (EdgeId id = 0; id < function->graph->edge_count; id++) {
        const Step *from = &function->steps[function->graph->edges[id].from],
                   *to = &function->steps[function->graph->edges[id].to];
        const bool is_switch = from->kind == STEP_DECISION &&
                               !IS_ONE_OF(function->decisions[from->decision].outcomes->value, "true", "false");
        if (positions_are_equal(&to->at, &at) && (is_switch || to->label))
            return true;
    }
    return false;
}

static bool has_label(const Syntax *syntax, LexemeSpan span)
{
    for (guint i = span.first; i < span.end; i++)
        if (syntax_has(syntax, i, ":") && !syntax_has(syntax, i + 1, ":") &&
            (syntax_has(syntax, i - 2, "; { } :") || syntax_has(syntax, i + 1, "{")) && !syntax_has(syntax, i - 1, ":"))
            return true;
    return false;
}

static bool looks_like_declaration(const Syntax *syntax, guint first)
{
    if (first + 2 >= syntax->count || !lexeme_is_word(&syntax->lexemes[first]) ||
        syntax_has(syntax, first, "return goto throw else do delete co_return"))
        return false;
    return lexeme_is_word(&syntax->lexemes[first + 1]) ||
           (syntax_has(syntax, first + 1, "* &") && !syntax_has(syntax, first + 2, "="));
}

/* A jump may pass a declaration, and still use what it declares. */
static bool may_be_passed_by(const EditPlacer *placer, const FunctionBody *body, const Edit *edit, LexemeSpan statement)
{
    const Syntax *syntax = &placer->before;
    const guint block = syntax_block_around(syntax, statement.first);
    const bool in_switch =
        syntax_has(syntax, block - 1, ")") && syntax_has(syntax, syntax->partner[block - 1] - 1, "switch");
    const bool declares =
        looks_like_declaration(syntax, statement.first) ||
        (edit->after.first < edit->after.end && looks_like_declaration(&placer->after, edit->after.first));
    return declares && (in_switch || syntax_span_has(syntax, (LexemeSpan){body->open, statement.first}, "goto"));
}

static bool is_balanced(const Syntax *syntax, LexemeSpan span)
{
    const Depths depths = syntax_depths(syntax, span, "( [ {", ") ] }");
    return !depths.lowest && !depths.last;
}

/* A macro that stands as a statement may hide a label, or a static variable. */
static bool starts_with_macro(const Syntax *syntax, LexemeSpan span)
{
    for (guint i = span.first; i < span.end; i++) {
        const Lexeme *word = &syntax->lexemes[i];
        bool is_macro = word->length > 1 && g_ascii_isupper(*word->text) && syntax_has(syntax, i - 1, "; { } :");
        for (guint j = 0; is_macro && j < word->length; j++)
            is_macro = !g_ascii_islower(word->text[j]);
        if (is_macro)
            return true;
    }
    return false;
}

static bool has_words(const EditPlacer *placer, const Edit *edit, const char *words)
{
    return syntax_span_has(&placer->before, edit->before, words) || syntax_span_has(&placer->after, edit->after, words);
}

/* Whether whole statements come and go, so that every way to them leads through the first, and their neighbours keep
 * their places. */
static bool keeps_neighbours(const EditPlacer *placer, const Edit *edit, LexemeSpan statement)
{
    const Syntax *before = &placer->before, *after = &placer->after;
    return !syntax_ends_header(before, statement.first - 1) &&
           !syntax_has(before, statement.first, "else while catch") &&
           !syntax_has(after, edit->after.first, "else while catch") && !syntax_has(before, edit->before.end, "else");
}

static SelectionCause place_in_body(const EditPlacer *placer, const FunctionBody *body, const Edit *edit,
                                    GArray *step_sets)
{
    const Syntax *syntax = &placer->before;
    const guint block = syntax_block_around(syntax, edit->before.first);
    const LexemeSpan statement = syntax_statement_around(syntax, edit->before.first);
    const bool is_structural = has_words(placer, edit, STRUCTURE_WORDS),
               is_before_label = edit->before.end == statement.first && is_structural;
    const bool is_entered = statement.first < statement.end &&
                            (syntax_has(syntax, statement.first, "case default") || has_label(syntax, statement) ||
                             is_jumped_to(placer, body, statement.first));
    const bool is_local = block != NO_LEXEME && block >= body->open && is_balanced(syntax, edit->before) &&
                          is_balanced(&placer->after, edit->after) && !has_words(placer, edit, NON_LOCAL_WORDS) &&
                          !has_label(syntax, edit->before) && !has_label(&placer->after, edit->after) &&
                          (is_before_label || (!is_entered && !syntax_span_has(syntax, statement, NON_LOCAL_WORDS))) &&
                          !may_be_passed_by(placer, body, edit, statement) && !starts_with_macro(syntax, statement) &&
                          !starts_with_macro(syntax, edit->before) && !starts_with_macro(&placer->after, edit->after);
    /* Under #if, the statement that comes next in the text may not be the one that comes next in the program. */
    const bool is_plain = is_local && !has_directive(syntax, (LexemeSpan){statement.first - 1, statement.end});
    if (is_plain && !is_entered && (!is_structural || keeps_neighbours(placer, edit, statement)) &&
        add_span(placer, body, statement, step_sets))
        return CAUSE_STATEMENT;
    if (is_plain && is_structural && block > body->open &&
        add_span(placer, body, (LexemeSpan){block, syntax->partner[block]}, step_sets))
        return CAUSE_BLOCK;
    add_whole(body, step_sets);
    return CAUSE_FUNCTION;
}

static bool is_lambda(const Syntax *syntax, const FunctionBody *body)
{
    return syntax_has(syntax, body->name, "[");
}

/* Its callers' types then depend on what it returns. */
static bool deduces_its_type(const Syntax *syntax, const FunctionBody *body)
{
    bool deduces = is_lambda(syntax, body);
    for (guint at = body->name; at && !deduces && !syntax_has(syntax, at - 1, "; { }"); at--)
        deduces = syntax_has(syntax, at - 1, "auto");
    for (guint at = body->name; at < body->open; at++)
        deduces &= !(syntax_has(syntax, at, ")") && syntax_has(syntax, at + 1, "- ->"));
    return deduces;
}

/* The compiler may evaluate a lambda. And its body says what `[=]` copies, even if it is never called. */
static SelectionCause place_around_lambda(const EditPlacer *placer, const FunctionBody *lambda, SelectionCause cause,
                                          GArray *step_sets)
{
    const Syntax *syntax = &placer->before;
    const FunctionBody outer = body_around(placer, lambda->name);
    g_autoptr(GPtrArray) functions = outer.functions;
    if (!functions->len || may_run_while_compiling(syntax, &outer))
        return CAUSE_CONSTEXPR;
    const bool may_be_evaluated =
        syntax_span_has(syntax, (LexemeSpan){outer.open, outer.close}, "constexpr static_assert constinit");
    if (may_be_evaluated || syntax_has(syntax, lambda->name + 1, "=")) {
        add_whole(&outer, step_sets);
        cause = CAUSE_FUNCTION;
    }
    return is_lambda(syntax, &outer) ? place_around_lambda(placer, &outer, cause, step_sets) : cause;
}

static int braces_around(const Syntax *syntax, guint gap, const FunctionBody *body)
{
    int depth = 1;
    for (guint open = syntax->enclosing[gap]; open != body->open; open = syntax->enclosing[open])
        depth += syntax_has(syntax, open, "{");
    return depth;
}

/*
 * `surplus` is how many more braces the earlier edits of the file have left open. A diff may show a new function as
 * lines that close the one before and open another.
 */
static Placement place(const EditPlacer *placer, const Edit *edit, int surplus)
{
    const Syntax *syntax = &placer->before;
    Placement placement = {.cause = CAUSE_DIRECTIVE, .step_sets = step_sets_new()};
    placement.line = syntax->count ? syntax->lexemes[MIN(edit->before.first, syntax->count - 1)].line : 1;
    if (has_directive(syntax, edit->before) || has_directive(&placer->after, edit->after))
        return placement;
    const FunctionBody body = body_around(placer, edit->before.first);
    g_autoptr(GPtrArray) functions = body.functions;
    placement.cause = CAUSE_DECLARATION;
    if (!functions->len || edit->before.end > body.close ||
        braces_around(syntax, edit->before.first, &body) + surplus +
                syntax_depths(&placer->after, edit->after, "{", "}").lowest <=
            0)
        return placement;
    placement.function = functions->pdata[0];
    placement.cause = may_run_while_compiling(syntax, &body) ? CAUSE_CONSTEXPR : CAUSE_FUNCTION;
    const bool may_change_type =
        deduces_its_type(syntax, &body) &&
        (has_words(placer, edit, "return") ||
         syntax_has(syntax, syntax_statement_around(syntax, edit->before.first).first, "return"));
    if (placement.cause == CAUSE_FUNCTION && may_change_type && !is_lambda(syntax, &body))
        placement.cause = CAUSE_DECLARATION;
    else if (placement.cause == CAUSE_FUNCTION && (surplus || may_change_type))
        add_whole(&body, placement.step_sets);
    else if (placement.cause == CAUSE_FUNCTION)
        placement.cause = place_in_body(placer, &body, edit, placement.step_sets);
    if (is_lambda(syntax, &body) && cause_is_placed(placement.cause))
        placement.cause = place_around_lambda(placer, &body, placement.cause, placement.step_sets);
    return placement;
}

static void placement_clear(void *placement)
{
    g_array_unref(((Placement *)placement)->step_sets);
}

GArray *placements_of(const GArray *before, const GArray *after, const GArray *edits, const GPtrArray *functions)
{
    g_auto(Syntax) old = syntax_of(before), new = syntax_of(after);
    g_autoptr(GHashTable) by_end_line = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        if (!g_hash_table_contains(by_end_line, GUINT_TO_POINTER(function->end_line)))
            g_hash_table_insert(by_end_line, GUINT_TO_POINTER(function->end_line), g_ptr_array_new());
        if (!function->is_implicit)
            g_ptr_array_add(g_hash_table_lookup(by_end_line, GUINT_TO_POINTER(function->end_line)), (void *)function);
    }
    const EditPlacer placer = {old, new, by_end_line};
    GArray *placements = g_array_new(false, false, sizeof(Placement));
    g_array_set_clear_func(placements, placement_clear);
    int surplus = 0;
    for (const Edit *edit = (const Edit *)edits->data; edit < (const Edit *)edits->data + edits->len; edit++) {
        const Placement placement = place(&placer, edit, surplus);
        g_array_append_val(placements, placement);
        surplus += syntax_depths(&new, edit->after, "{", "}").last - syntax_depths(&old, edit->before, "{", "}").last;
    }
    return placements;
}
