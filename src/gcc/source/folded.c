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

    /* `a < 6 ? a : 5` is a minimum too. */
    if (!is_absolute && sum_of_words(condition, relation) != sum_of_words(arms, only_one(arms, ":")))
        return false;
    const int order = is_absolute ? is_zero(right) - is_zero(left)
                                  : mentions(left, names[0]) - mentions(right, names[0]) + mentions(right, names[1]) -
                                        mentions(left, names[1]);
    *choice = (FoldedChoice){condition, token_is(relation, "< <=") == (order > 0), token_is(relation, "<= >=")};
    return order;
}
