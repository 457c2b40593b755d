#include "analysis/selection/statements.h"

bool syntax_has(const Syntax *syntax, guint index, const char *words)
{
    return index < syntax->count && !syntax->lexemes[index].in_directive && lexeme_is(&syntax->lexemes[index], words);
}

bool syntax_span_has(const Syntax *syntax, LexemeSpan span, const char *words)
{
    while (span.first < span.end && !syntax_has(syntax, span.first, words))
        span.first++;
    return span.first < span.end;
}

Syntax syntax_of(const GArray *lexemes)
{
    const Syntax syntax = {(const Lexeme *)lexemes->data, lexemes->len, g_new(guint, lexemes->len),
                           g_new(guint, lexemes->len + 1)};
    guint open = NO_LEXEME;
    for (guint i = 0; i < syntax.count; i++) {
        syntax.enclosing[i] = open;
        syntax.partner[i] = NO_LEXEME;
        if (syntax_has(&syntax, i, "( [ {")) {
            open = i;
        } else if (open != NO_LEXEME && syntax_has(&syntax, i, ") ] }")) {
            syntax.partner[i] = open;
            syntax.partner[open] = i;
            open = syntax.enclosing[open];
        }
    }
    syntax.enclosing[syntax.count] = open;
    return syntax;
}

void syntax_clear(Syntax *syntax)
{
    g_free(syntax->partner);
    g_free(syntax->enclosing);
}

/* Not an initialiser's brace, which follows a name, an operator or another of its kind. */
static bool opens_block(const Syntax *syntax, guint index)
{
    while (syntax_has(syntax, index, "{") && syntax_has(syntax, index - 1, "{"))
        index--;
    return syntax_has(syntax, index, "{") &&
           (syntax_has(syntax, index - 1, ") ; } : else do try const noexcept override final mutable") ||
            (index && syntax->lexemes[index - 1].in_directive));
}

guint syntax_block_around(const Syntax *syntax, guint gap)
{
    guint open = syntax->enclosing[gap];
    while (open != NO_LEXEME && !opens_block(syntax, open))
        open = syntax->enclosing[open];
    return open;
}

bool syntax_ends_header(const Syntax *syntax, guint index)
{
    return syntax_has(syntax, index, "else do") ||
           (syntax_has(syntax, index, ")") &&
            syntax_has(syntax, syntax->partner[index] - 1, "if for while switch constexpr"));
}

static bool is_lone_colon(const Syntax *syntax, guint index)
{
    return syntax_has(syntax, index, ":") && !syntax_has(syntax, index - 1, ":") && !syntax_has(syntax, index + 1, ":");
}

static LexemeSpan statement_from(const Syntax *syntax, guint first, guint limit)
{
    const bool is_label = syntax_has(syntax, first, "case") || is_lone_colon(syntax, first + 1);
    guint at = first;
    for (; at < limit; at++) {
        if (opens_block(syntax, at) || syntax->lexemes[at].in_directive)
            return (LexemeSpan){first, at > first                         ? at
                                       : syntax->lexemes[at].in_directive ? at + 1
                                                                          : MIN(syntax->partner[at] + 1, limit)};
        at = syntax->partner[at] < limit ? MAX(syntax->partner[at], at) : at;
        if (syntax_has(syntax, at, ";") || syntax_ends_header(syntax, at) || (is_label && is_lone_colon(syntax, at)))
            break;
    }
    return (LexemeSpan){first, MIN(at + 1, limit)};
}

LexemeSpan syntax_statement_around(const Syntax *syntax, guint gap)
{
    const guint open = syntax_block_around(syntax, gap),
                limit = open == NO_LEXEME ? gap : MIN(syntax->partner[open], syntax->count);
    LexemeSpan statement = {open + 1, open + 1};
    while (statement.end <= gap && statement.end < limit)
        statement = statement_from(syntax, statement.end, limit);
    return statement.end > gap && open != NO_LEXEME ? statement : (LexemeSpan){gap, gap};
}

Depths syntax_depths(const Syntax *syntax, LexemeSpan span, const char *opening, const char *closing)
{
    Depths depths = {0, 0};
    for (guint i = span.first; i < span.end; i++) {
        depths.last += syntax_has(syntax, i, opening) - syntax_has(syntax, i, closing);
        depths.lowest = MIN(depths.lowest, depths.last);
    }
    return depths;
}
