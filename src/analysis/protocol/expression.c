#include "analysis/protocol/expression.h"

#include "base/file_names.h"

typedef struct {
    Expression *expression;
    const char *at; /* After a failure, the fault. */
    unsigned depth, mentions;
    GError **error;
} Parser;

static bool is_among(char character, const char *characters)
{
    return character && strchr(characters, character);
}

static bool is_space(const char *at)
{
    return g_unichar_isspace(g_utf8_get_char_validated(at, -1));
}

static bool is_in_name(const char *at)
{
    return g_ascii_isalnum(*at) || is_among(*at, "_:./-~@$<>") || ((guchar)*at > SCHAR_MAX && !is_space(at));
}

static char peek(Parser *parser)
{
    while (is_space(parser->at))
        parser->at = g_utf8_next_char(parser->at);
    return *parser->at;
}

static void add_part(const Parser *parser, ExpressionPart part)
{
    g_array_append_val(parser->expression->parts, part);
}

static void term_clear(void *pointer)
{
    ExpressionTerm *term = pointer;
    g_free(term->text);
    g_free(term->file);
}

static bool add_term(const Parser *parser, const char *text)
{
    Expression *expression = parser->expression;
    const char *colon = strrchr(text, ':');
    const bool is_point = colon && (!colon[1] || g_ascii_isdigit(colon[1]));
    uint32_t line = 0;
    char *file = is_point ? file_and_line(text, &line) : NULL;
    if (g_str_has_suffix(text, "::"))
        return fail(parser->error,
                    "this name stops after its scope\nLeave the scope out, or put the whole name in quotes.");
    if (is_point && !file)
        return fail(parser->error, "a point is FILE:LINE, and lines count from 1");
    const ExpressionTerm term = {g_strdup(text), file, line, (size_t)(parser->at - expression->text)};
    g_array_append_val(expression->terms, term);
    expression->has_points |= is_point;
    return true;
}

static bool mention(Parser *parser, const char *name, const char *end)
{
    if (++parser->mentions > MOST_MENTIONS)
        return fail(parser->error, "the expression has more than %d names", MOST_MENTIONS);
    g_autofree char *text = g_strndup(name, (gsize)(end - name));
    const GArray *terms = parser->expression->terms;
    ProtocolSymbol symbol = 0;
    while (symbol < terms->len && !g_str_equal(expression_term(parser->expression, symbol)->text, text))
        symbol++;
    if (symbol == terms->len && !add_term(parser, text))
        return false;
    add_part(parser, (ExpressionPart){.kind = PART_MENTION, .symbol = symbol});
    parser->at = end;
    return true;
}

static bool parse_quoted(Parser *parser)
{
    const char *name = parser->at + 1, *end = strchr(name, *parser->at);
    if (!end || end == name)
        return fail(parser->error, end ? "these quotes have no name in them" : "this quote is never closed");
    if (!mention(parser, name, end))
        return false;
    parser->at++;
    return true;
}

static bool parse_name(Parser *parser)
{
    const char *end = parser->at;
    while (is_in_name(end))
        end++;
    if (end == parser->at + 1 && *parser->at == '.')
        return fail(parser->error, "there is no wildcard\nCalls that the expression does not name are ignored.");
    return mention(parser, parser->at, end);
}

static bool parse_choice(Parser *parser);

static bool parse_group(Parser *parser)
{
    const char *opening = parser->at;
    if (++parser->depth > DEEPEST_NESTING)
        return fail(parser->error, "parentheses nest more than %d deep", DEEPEST_NESTING);
    parser->at++;
    if (peek(parser) == ')')
        return fail(parser->error,
                    "these parentheses are empty\nWrite a call as its name alone, or put a signature in quotes.");
    if (peek(parser) && !parse_choice(parser))
        return false;
    if (peek(parser) != ')') {
        parser->at = opening;
        return fail(parser->error, "this parenthesis is never closed");
    }
    parser->at++;
    parser->depth--;
    return true;
}

static bool parse_operand(Parser *parser)
{
    const char next = peek(parser);
    if (next == '(')
        return parse_group(parser);
    if (is_among(next, "\"'"))
        return parse_quoted(parser);
    if (is_in_name(parser->at))
        return parse_name(parser);
    if (is_among(next, "*+?"))
        return fail(parser->error, "%c must follow a name or a group", next);
    if (!next || is_among(next, "|)"))
        return fail(parser->error, "a name is missing here");
    return fail(parser->error, "this character has no meaning in an expression\n"
                               "Write names side by side, with | * + ? ( ). Put any other name in quotes.");
}

static bool parse_repeat(Parser *parser)
{
    if (!parse_operand(parser))
        return false;
    ExpressionPart repeat = {.kind = PART_REPEAT};
    for (; is_among(peek(parser), "*+?"); parser->at++) {
        repeat.may_skip |= *parser->at != '+';
        repeat.may_repeat |= *parser->at != '?';
    }
    if (repeat.may_skip || repeat.may_repeat)
        add_part(parser, repeat);
    return true;
}

static bool parse_sequence(Parser *parser)
{
    if (!parse_repeat(parser))
        return false;
    while (peek(parser) && !is_among(*parser->at, "|)")) {
        if (!parse_repeat(parser))
            return false;
        add_part(parser, (ExpressionPart){.kind = PART_SEQUENCE});
    }
    return true;
}

static bool parse_choice(Parser *parser)
{
    if (!parse_sequence(parser))
        return false;
    while (peek(parser) == '|') {
        parser->at++;
        if (!parse_sequence(parser))
            return false;
        add_part(parser, (ExpressionPart){.kind = PART_CHOICE});
    }
    return true;
}

Expression *expression_parse(const char *text, size_t *fault, GError **error)
{
    g_autoptr(Expression) expression = g_new(Expression, 1);
    *expression = (Expression){g_strdup(text), g_array_new(false, false, sizeof(ExpressionTerm)),
                               g_array_new(false, false, sizeof(ExpressionPart)), false};
    g_array_set_clear_func(expression->terms, term_clear);
    Parser parser = {expression, expression->text, .error = error};
    if (parse_choice(&parser) && (!peek(&parser) || fail(error, "this parenthesis closes nothing")))
        return g_steal_pointer(&expression);
    *fault = (size_t)(parser.at - expression->text);
    return NULL;
}

void expression_free(Expression *expression)
{
    g_free(expression->text);
    g_array_unref(expression->terms);
    g_array_unref(expression->parts);
    g_free(expression);
}
