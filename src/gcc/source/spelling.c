#include "gcc/source/spelling.h"

#include "base/intern.h"
#include "mapping/front_end.h"
#include "mapping/macro_words.h"

#include <stdlib.h>

static bool are_in_one_use(TokenSpan span)
{
    return span.first.in_macro && gcc_macro_use(span.first.in_macro).first == gcc_macro_use(span.last.in_macro).first;
}

static bool are_in_one_argument(TokenSpan span)
{
    return are_in_one_use(span) && token_is_argument(span.first) &&
           gcc_token_in_definition(span.first.in_macro) == gcc_token_in_definition(span.last.in_macro);
}

static TokenSpan origin_of(TokenSpan span)
{
    return (TokenSpan){token_at(gcc_token_origin(span.first.in_macro)), token_at(gcc_token_origin(span.last.in_macro))};
}

static bool is_at_edge(Token token, int direction)
{
    return token.in_macro && !token_exists(token_beside(token, direction));
}

bool span_in_file(TokenSpan span, TokenSpan *written)
{
    for (;; span = origin_of(span)) {
        *written = span;
        while (is_at_edge(written->first, -1))
            written->first = token_use(written->first);
        while (is_at_edge(written->last, 1))
            written->last = token_end_of_use(written->last);
        if (!written->first.in_macro && !written->last.in_macro)
            return written->first.place.file && !g_strcmp0(written->first.place.file, written->last.place.file);
        span = are_in_one_argument(span) ? span : *written;
        if (!are_in_one_argument(span))
            return false;
    }
}

static bool is_named_macro(TokenSpan span)
{
    return are_in_one_use(span) && is_at_edge(span.first, -1) && is_at_edge(span.last, 1) &&
           are_in_one_use((TokenSpan){token_use(span.first), token_end_of_use(span.last)});
}

/* In the innermost body of a macro that holds both ends. All of one macro, inside another, goes by its name. */
static TokenSpan span_in_macro(TokenSpan span)
{
    for (Token first = span.first; first.in_macro; first = token_use(first)) {
        for (Token last = span.last; last.in_macro; last = token_end_of_use(last)) {
            TokenSpan body = {first, last};
            if (are_in_one_argument(body))
                return span_in_macro(origin_of(body));
            while (is_named_macro(body))
                body = (TokenSpan){token_use(body.first), token_end_of_use(body.last)};
            if (are_in_one_use(body))
                return body;
        }
    }
    return (TokenSpan){0};
}

static Phrase words_between(const Lexeme *first, const Lexeme *last)
{
    Phrase words = {0};
    for (const Lexeme *at = first; at && last && at <= last && at->text; at++)
        if (at->length)
            phrase_add(&words, at->text, at->length, !lexemes_touch(at - 1, at));
    return words;
}

static Phrase parameters_of(Token token)
{
    Phrase names = {0};
    for (const Lexeme *at = token_macro_parameters(token); at && at->length && !lexeme_is(at, ")"); at++)
        if (lexeme_is(at, "...") && !lexeme_is_word(at - 1))
            phrase_add(&names, "__VA_ARGS__", strlen("__VA_ARGS__"), false);
        else if (lexeme_is_word(at))
            phrase_add(&names, at->text, at->length, false);
    return names;
}

/* Both ends are in a file, or in one use of a macro. */
static Phrase words_of(TokenSpan span)
{
    if (!span.first.in_macro)
        return words_between(span.first.lexeme, span.last.lexeme);
    if (!are_in_one_use(span))
        return (Phrase){0};
    if (are_in_one_argument(span) && (!origin_of(span).first.in_macro || are_in_one_use(origin_of(span))))
        return words_of(origin_of(span));
    const Phrase body = words_between(token_at(gcc_token_in_definition(span.first.in_macro)).lexeme,
                                      token_at(gcc_token_in_definition(span.last.in_macro)).lexeme),
                 parameters = parameters_of(span.first),
                 use = words_of((TokenSpan){token_use(span.first), token_end_of_use(span.first)}),
                 words = phrase_substituted(body, parameters, use);
    free(body.words);
    free(parameters.words);
    free(use.words);
    return words;
}

static const char *text_of(TokenSpan span)
{
    const char *text = phrase_finish(words_of(span));
    return *text ? text : NULL;
}

SpelledText span_spelled(TokenSpan span)
{
    TokenSpan written;
    if (span_in_file(span, &written))
        return (SpelledText){written.first, written.last, text_of(written)};
    for (written = span; written.last.in_macro;)
        written.last = token_end_of_use(written.last);
    written.first = token_outermost(span.first);
    const char *name = text_of((TokenSpan){written.first, written.first}), *body = text_of(span_in_macro(span));
    return (SpelledText){written.first, written.last,
                         name && body ? intern_taken(g_strconcat(name, ": ", body, NULL)) : text_of(written)};
}

/* C++'s assert has `static_cast<bool>(condition)`. */
static Token past_system_cast(Token first)
{
    if (!token_is(first, "static_cast") || !token_spelled(first).place.is_system)
        return first;
    while (token_exists(first) && !token_is(first, "("))
        first = token_beside(first, 1);
    return first;
}

SpelledText condition_spelled(TokenSpan span)
{
    TokenSpan written;
    for (TokenSpan inner = span;;) {
        inner.first = past_system_cast(inner.first);
        if (!token_is(inner.first, "(") || !tokens_are_one(token_partner(inner.first), inner.last) ||
            token_is(token_beside(inner.first, 1), "{"))
            return span_spelled(span);
        inner = (TokenSpan){token_beside(inner.first, 1), token_beside(inner.last, -1)};
        if (span_in_file(inner, &written) || (!span_in_file(span, &written) && !is_named_macro(span)))
            span = inner;
    }
}

Token token_as_written(Token token)
{
    while (!token_is_written_out(token)) {
        Token in_body = token;
        while (token_is_argument(in_body))
            in_body = token_at(gcc_token_origin(in_body.in_macro));
        if (!is_at_edge(in_body, -1) || !is_at_edge(in_body, 1))
            break;
        token = token_use(in_body);
    }
    return token;
}

bool token_is_in_wanted_file(Token token)
{
    return token.place.file && hook_wants_file(token.place.file, token.place.is_system);
}

bool token_is_users(Token token)
{
    token = token_as_written(token);
    const Token spelled = token_spelled(token);
    if (!token.in_macro || !spelled.place.is_system || token_is_in_wanted_file(spelled))
        return token_exists(token);
    while (token_is_argument(token))
        token = token_at(gcc_token_origin(token.in_macro));
    return token.in_macro && g_str_equal(gcc_macro_use(token.in_macro).macro, "assert");
}

uint32_t token_expansion(Token token)
{
    uint32_t hash = 0;
    for (; token.in_macro; token = token_use(token)) {
        const FilePlace in_body = gcc_file_place(gcc_token_in_definition(token.in_macro));
        hash = (hash * 65599 + in_body.line) * 65599 + in_body.column + 1;
    }
    return hash;
}
