#include "gcc/source/folded.h"

#include "format/source.h"

static Token next_in(TokenSpan span, Token at)
{
    return tokens_are_one(at, span.last) ? (Token){0} : token_beside(at, 1);
}

/* The one token of these outside brackets; or none. */
static Token only_one(TokenSpan span, const char *words)
{
    Token found = {0};
    for (Token at = span.first; token_exists(at); at = next_in(span, token_is(at, "( [") ? token_partner(at) : at)) {
        if (token_is(at, words) && token_exists(found))
            return (Token){0};
        found = token_is(at, words) ? at : found;
    }
    return found;
}

static int mentions(TokenSpan span, const char *name)
{
    for (Token at = span.first; name && token_exists(at); at = next_in(span, at))
        if (token_is(at, name))
            return 1;
    return 0;
}

/* The arm that follows a `?` or its `:`. */
static TokenSpan arm_after(Token mark, const char *ends)
{
    TokenSpan arm = {token_beside(mark, 1), mark};
    int open_choices = 0;
    for (Token at = arm.first; token_exists(at) && !token_is(at, ends); at = token_beside(arm.last, 1)) {
        open_choices += token_is(at, "?") - token_is(at, ":");
        if (open_choices < 0)
            break;
        arm.last = token_is(at, "( [ {") ? token_partner(at) : at;
    }
    return tokens_are_one(arm.last, mark) ? (TokenSpan){0} : arm;
}

/* Also by way of a macro that it uses. */
static int holds(TokenSpan span, GccLocation location)
{
    for (Token token = location ? token_at(location) : (Token){0}; token_exists(token);
         token = token.in_macro ? token_use(token) : (Token){0})
        for (Token at = span.first; token_exists(at); at = next_in(span, at))
            if (tokens_are_one(at, token))
                return 1;
    return 0;
}

static int is_literal(TokenSpan span)
{
    const Lexeme *word = token_exists(span.last) ? token_spelled(span.last).lexeme : NULL;
    return word && tokens_are_one(span.first, span.last) && (g_ascii_isdigit(*word->text) || *word->text == '\'');
}

/* An arm that is only the name counts for more than one such as `sizeof(name)`. */
static int names_in(TokenSpan span, const char *name)
{
    return mentions(span, name) * (1 + tokens_are_one(span.first, span.last));
}

bool folded_arms_are_swapped(Token question, const FoldedArm arms[2])
{
    const TokenSpan yes = arm_after(question, ") ] } ;");
    if (!token_is(question, "?") || !token_exists(yes.last))
        return false;
    const TokenSpan no = arm_after(token_beside(yes.last, 1), ") ] } ; ,");
    int order = holds(no, arms[0].token) - holds(yes, arms[0].token);
    order = order ? order : holds(yes, arms[1].token) - holds(no, arms[1].token);
    order = order ? order
                  : names_in(no, arms[0].name) - names_in(yes, arms[0].name) + names_in(yes, arms[1].name) -
                        names_in(no, arms[1].name);
    return (order ? order : (arms[1].is_constant - arms[0].is_constant) * (is_literal(yes) - is_literal(no))) > 0;
}

/* Of its operands' tokens, in any order. */
static uint64_t sum_of_words(TokenSpan span, Token between)
{
    uint64_t sum = 0;
    for (Token at = span.first; token_exists(at); at = next_in(span, at)) {
        const Lexeme *word = token_spelled(at).lexeme;
        sum += word && !token_is(at, "( )") && !tokens_are_one(at, between) ? source_hash(word->text, word->length) : 0;
    }
    return sum;
}

static TokenSpan condition_before(Token question)
{
    TokenSpan span = {question, token_beside(question, -1)};
    for (Token at = span.last; token_exists(at) && !token_is(at, "( [ { ; , ? : ="); at = token_beside(span.first, -1))
        span.first = token_is(at, ") ]") ? token_partner(at) : at;
    while (token_is(span.first, "(") && tokens_are_one(token_partner(span.first), span.last))
        span = (TokenSpan){token_beside(span.first, 1), token_beside(span.last, -1)};
    return span;
}

static int is_zero(TokenSpan span)
{
    return tokens_are_one(span.first, span.last) && token_is(span.first, "0");
}

bool folded_choice_read(Token question, Token last, const char *const names[2], bool is_absolute, FoldedChoice *choice)
{
    const TokenSpan condition = condition_before(question), arms = {token_beside(question, 1), last};
    const Token relation = only_one(condition, "< <= > >= == != && || and or not ! & | ^");
    if (!token_is(question, "?") || !token_is(relation, "< <= > >=") || mentions(condition, "?"))
        return false;
    const TokenSpan left = {condition.first, token_beside(relation, -1)},
                    right = {token_beside(relation, 1), condition.last};

    /* The absolute value of `-a` has become that of `a`. */
    if (is_absolute && (token_is(left.first, "-") || token_is(right.first, "-")))
        return false;
    /* `a < 6 ? a : 5` is a minimum too. */
    if (!is_absolute && sum_of_words(condition, relation) != sum_of_words(arms, only_one(arms, ":")))
        return false;
    const int order = is_absolute ? is_zero(right) - is_zero(left)
                                  : mentions(left, names[0]) - mentions(right, names[0]) + mentions(right, names[1]) -
                                        mentions(left, names[1]);
    *choice = (FoldedChoice){condition, token_is(relation, "< <=") == (order > 0), token_is(relation, "<= >=")};
    return order;
}
