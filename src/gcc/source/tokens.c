#include "gcc/source/tokens.h"

static Token token_near(GccLocation location, bool may_be_inside)
{
    if (gcc_macro_use(location).first)
        return (Token){.in_macro = location};
    Token token = {.place = gcc_file_place(location)};
    token.lexeme = lexeme_at(token.place, may_be_inside);
    token.place.column = token.lexeme ? token.lexeme->column : token.place.column;
    return token;
}

Token token_at(GccLocation location)
{
    return token_near(location, false);
}

Token token_ending_at(GccLocation location)
{
    return token_near(location, true);
}

bool tokens_are_one(Token left, Token right)
{
    return left.in_macro == right.in_macro && left.place.line == right.place.line &&
           left.place.column == right.place.column && !g_strcmp0(left.place.file, right.place.file);
}

Token token_spelled(Token token)
{
    GccLocation location = token.in_macro;
    while (gcc_macro_use(location).first)
        location = gcc_token_origin(location);
    return token.in_macro ? token_at(location) : token;
}

bool token_is_argument(Token token)
{
    return token.in_macro && gcc_token_origin(token.in_macro) != gcc_token_in_definition(token.in_macro);
}

Token token_use(Token token)
{
    return token_at(gcc_macro_use(token.in_macro).name);
}

Token token_written(Token token)
{
    while (token.in_macro)
        token = token_is_argument(token) ? token_at(gcc_token_origin(token.in_macro)) : token_use(token);
    return token;
}

Token token_outermost(Token token)
{
    while (token.in_macro)
        token = token_use(token);
    return token;
}

bool token_is_written_out(Token token)
{
    while (token_is_argument(token))
        token = token_at(gcc_token_origin(token.in_macro));
    return !token.in_macro;
}

/* It goes by the text, since the macro may have been defined anew by now. */
const Lexeme *token_macro_parameters(Token token)
{
    const Lexeme *at = token_at(gcc_token_in_definition(token.in_macro)).lexeme;
    while (at && lexeme_step(at, -1))
        at = lexeme_step(at, -1);
    return at && at->in_directive && at[2].length && lexeme_is(&at[3], "(") && lexemes_touch(&at[2], &at[3]) ? &at[3]
                                                                                                             : NULL;
}

Token token_end_of_use(Token token)
{
    const Token name = token_use(token), next = token_macro_parameters(token) ? token_beside(name, 1) : (Token){0},
                end = token_is(next, "(") ? token_partner(next) : (Token){0};
    return token_exists(end) ? end : name;
}

bool token_is(Token token, const char *words)
{
    const Lexeme *lexeme = token_spelled(token).lexeme;
    return lexeme && lexeme_is(lexeme, words);
}

/* The last token that had been read from a file when the macro was expanded. */
static const Lexeme *end_of_outermost_use(Token token)
{
    static const Lexeme *name, *end;
    const Lexeme *own = token_outermost(token).lexeme, *next = own && own != name ? lexeme_step(own, 1) : NULL;
    end = own == name ? end : next && lexeme_is(next, "(") ? lexeme_partner(next) : own;
    name = own;
    return end;
}

static bool is_expanded_next(GccLocation location)
{
    enum { MOST_PADDING = 4 };
    const MacroUse use = gcc_macro_use(location);
    const GccLocation name = gcc_token_origin(location);
    for (GccLocation next = location + 1; next - use.first < use.count && next <= location + MOST_PADDING; next++)
        for (GccLocation at = gcc_token_origin(next); gcc_macro_use(at).first; at = gcc_macro_use(at).name)
            if (gcc_macro_use(at).name == name)
                return true;
    return false;
}

/*
 * An argument has padding around the macros in it. That has no location, or a stale one: of such a macro's name, of the
 * token before, or of the last token read, which cannot be part of the expansion.
 */
static bool is_padding(GccLocation location)
{
    const GccLocation origin = gcc_token_origin(location);
    const Token token = {.in_macro = location};
    if (!origin || !gcc_token_in_definition(location))
        return true;
    if (!token_is_argument(token))
        return false;
    if (location > gcc_macro_use(location).first && origin == gcc_token_origin(location - 1) &&
        gcc_token_in_definition(location) == gcc_token_in_definition(location - 1))
        return true;
    if (gcc_macro_use(origin).first)
        return is_expanded_next(location) || is_padding(origin);
    const Lexeme *spelled = token_at(origin).lexeme;
    return (spelled && (spelled == end_of_outermost_use(token) || spelled == token_outermost(token).lexeme)) ||
           is_expanded_next(location);
}

Token token_beside(Token token, int direction)
{
    if (!token.in_macro) {
        const Lexeme *next = token.lexeme ? lexeme_step(token.lexeme, direction) : NULL;
        return next ? (Token){0, {token.place.file, next->line, next->column, token.place.is_system}, next}
                    : (Token){0};
    }
    const MacroUse use = gcc_macro_use(token.in_macro);
    GccLocation next = token.in_macro + (GccLocation)direction;
    while (next - use.first < use.count && is_padding(next))
        next += (GccLocation)direction;
    return (Token){.in_macro = next - use.first < use.count ? next : 0};
}

Token token_step(Token token, int direction)
{
    while (token.in_macro && !token_exists(token_beside(token, direction)))
        token = direction > 0 ? token_end_of_use(token) : token_use(token);
    return token_beside(token, direction);
}

Token token_partner(Token bracket)
{
    const int direction = lexeme_nesting(token_spelled(bracket).lexeme);
    for (int depth = direction; depth && token_exists(bracket); depth += lexeme_nesting(token_spelled(bracket).lexeme))
        bracket = token_beside(bracket, direction);
    return direction ? bracket : (Token){0};
}
