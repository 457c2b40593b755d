#include "solve/tests/generated.h"

#include "base/cxx_names.h"
#include "base/file_names.h"

enum { LONGEST_CONDITION = 48, LONGEST_NAME = 90, MOST_FIELDS = 4 };

GeneratedTest *generated_test_new(const Function *function, const char *draft)
{
    const GeneratedTest test = {.function = function,
                                .comment = g_string_new(""),
                                .lines = g_array_new(false, false, sizeof(DraftLine)),
                                .called = g_ptr_array_new()};
    g_auto(GStrv) lines = g_strsplit(draft, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_autofree char *padded = g_strconcat(*line + 1, "\t\t\t\t", NULL);
        g_array_append_vals(test.lines,
                            &(DraftLine){(DraftKind) * *line, g_strsplit(padded, "\t", MOST_FIELDS + 1), NULL}, 1);
    }
    return g_memdup2(&test, sizeof test);
}

bool generated_test_has(const GeneratedTest *test, DraftKind kind)
{
    for (guint i = 0; i < test->lines->len; i++)
        if (g_array_index(test->lines, DraftLine, i).kind == kind)
            return true;
    return false;
}

void generated_test_mention(GeneratedTest *test, const Function *function, Choice choice)
{
    const Position at = choice.decision->at;
    g_autofree char *file = g_path_get_basename(at.file);
    const char *place = at.file != test->function->at.file ? file
                        : function != test->function       ? function->short_name
                                                           : NULL;
    g_string_append_printf(test->comment, "%5u  %s  is %s%s%s\n", at.line, choice.decision->text,
                           *choice.outcome->label ? choice.outcome->label : choice.outcome->value, place ? "  in " : "",
                           place ? place : "");
}

static void append_words(GString *name, const char *text)
{
    for (; *text; text++)
        if (g_ascii_isalnum(*text) || (name->len && name->str[name->len - 1] != '_'))
            g_string_append_c(name, g_ascii_isalnum(*text) ? *text : '_');
    if (name->len && name->str[name->len - 1] != '_')
        g_string_append_c(name, '_');
}

/* `n > 5` that is false becomes n_at_most_5, and `!is_empty(list)` that is true becomes not_is_empty. */
static char *words_for(Choice choice)
{
    static const char *const relations[][3] = {{" == ", " is ", " is not "},     {" != ", " is not ", " is "},
                                               {" <= ", " at most ", " above "}, {" >= ", " at least ", " below "},
                                               {" < ", " below ", " at least "}, {" > ", " above ", " at most "}};
    const char *text = choice.decision->text, *inner = choice.decision->in_macro ? strstr(text, ": ") : NULL;
    g_autoptr(GRegex) relation = g_regex_new("(?<![-<>])([=!<>]=|[<>])(?![<>=])", G_REGEX_RAW, 0, NULL);
    g_autofree char *spaced = g_regex_replace(relation, inner ? inner + 2 : text, -1, 0, " \\1 ", 0, NULL);
    g_autoptr(GString) phrase = g_string_new(spaced);
    const bool is_true = g_str_equal(choice.outcome->value, "true"), is_negated = *phrase->str == '!';
    const char *ending = is_true != is_negated ? " is true" : " is false";
    if (!is_true && !g_str_equal(choice.outcome->value, "false"))
        ending = g_strconcat(" is ", *choice.outcome->label ? choice.outcome->label : choice.outcome->value, NULL);
    else
        for (size_t i = 0; *ending && i < G_N_ELEMENTS(relations); i++)
            ending =
                g_string_replace(phrase, relations[i][0], relations[i][is_true != is_negated ? 1 : 2], 1) ? "" : ending;
    g_string_replace(phrase, " -", " minus ", 0);
    const bool is_call = g_regex_match_simple("^!?[\\w.:>-]+(\\((?:[^()]|(?1))*\\))$", phrase->str, G_REGEX_RAW, 0);
    const bool is_false = g_str_equal(ending, " is false");
    if (is_call)
        g_string_truncate(phrase, strcspn(phrase->str, "("));
    GString *words = g_string_new("");
    append_words(words, phrase->str);
    /* Its end says the most. */
    if (words->len > LONGEST_CONDITION)
        g_string_erase(words, 0, strchr(words->str + words->len - LONGEST_CONDITION, '_') + 1 - words->str);
    if (is_false)
        g_string_prepend(words, is_call ? "not_" : "no_");
    else if (!g_str_equal(ending, " is true"))
        append_words(words, ending);
    return g_string_free(words, false);
}

void generated_test_name(GeneratedTest *test, const GArray *choices, GHashTable *taken)
{
    g_autofree char *whole = name_without_template_arguments(name_abridged(test->function->short_name));
    const char *last = g_strrstr(whole, "::"), *before = last ? g_strrstr_len(whole, last - whole, "::") : NULL;
    g_autoptr(GString) subject = g_string_new(""), conditions = g_string_new("");
    append_words(subject, before ? before : whole);
    char *name = g_strconcat(subject->str, "runs", NULL);
    for (guint i = choices->len; i-- && (!conditions->len || g_hash_table_contains(taken, name));) {
        g_autofree char *words = words_for(g_array_index(choices, Choice, i));
        if (conditions->len && subject->len + conditions->len + strlen(words) > LONGEST_NAME)
            break;
        g_string_prepend(g_string_prepend(conditions, conditions->len ? "and_" : ""), words);
        name = g_strdup_printf("%swhen_%.*s", subject->str, (int)conditions->len - 1, conditions->str);
    }
    test->name = name;
    for (guint number = 2; !g_hash_table_add(taken, (void *)test->name); number++)
        test->name = g_strdup_printf("%s_%u", name, number);
}
