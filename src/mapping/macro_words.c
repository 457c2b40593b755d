#include "mapping/macro_words.h"

#include "base/intern.h"
#include "base/keywords.h"

#include <stdlib.h>

static void add_word(Phrase *phrase, Word word)
{
    if (!(phrase->count & (phrase->count - 1)))
        phrase->words = g_renew(Word, phrase->words, MAX(1, 2 * phrase->count));
    phrase->words[phrase->count++] = word;
}

void phrase_add(Phrase *phrase, const char *text, size_t length, bool follows_space)
{
    add_word(phrase, (Word){intern_taken(g_strndup(text, length)), follows_space});
}

static char *joined(Phrase phrase)
{
    GString *text = g_string_new("");
    for (size_t i = 0; i < phrase.count; i++)
        g_string_append(g_string_append(text, i && phrase.words[i].follows_space ? " " : ""), phrase.words[i].text);
    return g_string_free(text, false);
}

const char *phrase_finish(Phrase phrase)
{
    const char *text = intern_taken(joined(phrase));
    free(phrase.words);
    return text;
}

static bool is(Phrase phrase, size_t index, const char *text)
{
    return index < phrase.count && g_str_equal(phrase.words[index].text, text);
}

/* The result points into `use`. */
static Phrase argument_of(Phrase use, size_t wanted, size_t count)
{
    size_t start = 2, index = 0, end = 2;
    for (int depth = 0; end + 1 < use.count; end++) {
        depth += is(use, end, "(") - is(use, end, ")");
        if (depth || !is(use, end, ",") || index + 1 == count)
            continue;
        if (index == wanted)
            break;
        index++;
        start = end + 1;
    }
    return (Phrase){use.words + MIN(start, use.count), index == wanted ? end - start : 0};
}

static bool is_operand(Phrase phrase, size_t index)
{
    const char *text = index < phrase.count ? phrase.words[index].text : " ";
    return !g_ascii_ispunct(*text) ? *text != ' '
                                   : strchr("_$\"'", *text) || (*text == '.' && g_ascii_isdigit(text[1]));
}

/* Such as `a`, `f(x + 1)` or `p->items[i]`, which needs no parentheses. */
static bool is_postfix_expression(Phrase phrase)
{
    int depth = 0;
    for (size_t i = 0; i < phrase.count; i++) {
        const char *text = phrase.words[i].text;
        const bool opens = IS_ONE_OF(text, "(", "["),
                   follows_value = is_operand(phrase, i - 1) || is(phrase, i - 1, ")");
        if (!depth && !opens && !IS_ONE_OF(text, ".", "->", "::") && (!is_operand(phrase, i) || follows_value))
            return false;
        depth += opens - IS_ONE_OF(text, ")", "]");
    }
    return phrase.count;
}

/* Whether the word stands alone in parentheses that are not those of a call or a cast. */
static bool is_wrapped(Phrase body, size_t index)
{
    if (!is(body, index - 1, "(") || !is(body, index + 1, ")"))
        return false;
    const bool is_called = is_operand(body, index - 2) || is(body, index - 2, ")") ||
                           (is(body, index - 2, ">") && !body.words[index - 1].follows_space);
    return !is_called && !is_operand(body, index + 2) && !is(body, index + 2, "(");
}

static Word as_string(Phrase phrase)
{
    g_autofree char *text = joined(phrase), *escaped = g_strescape(text, NULL);
    return (Word){intern_taken(g_strconcat("\"", escaped, "\"", NULL)), false};
}

Phrase phrase_substituted(Phrase body, Phrase parameters, Phrase use)
{
    Phrase result = {0};
    for (size_t i = 0; i < body.count; i++) {
        size_t parameter = 0;
        while (parameter < parameters.count && parameters.words[parameter].text != body.words[i].text)
            parameter++;
        const bool is_parameter = parameter < parameters.count;
        Phrase more = is_parameter ? argument_of(use, parameter, parameters.count) : (Phrase){&body.words[i], 1};
        if (is(body, i, "##") || !more.count)
            continue;
        const bool is_string = is_parameter && is(body, i - 1, "#"),
                   unwraps = is_parameter && is_wrapped(body, i) && is_postfix_expression(more);
        const bool follows_space = is_string || unwraps ? result.words[--result.count].follows_space
                                                        : body.words[i].follows_space && !is(body, i - 1, "##");
        add_word(&result, (Word){is_string ? as_string(more).text : more.words->text, follows_space});
        for (size_t j = 1; !is_string && j < more.count; j++)
            add_word(&result, more.words[j]);
        i += unwraps;
    }
    return result;
}
