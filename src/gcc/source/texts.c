#include "gcc/source/texts.h"

#include "base/intern.h"

#include <stdlib.h>

/* Tokens that follow each other in one file, as #line numbers them. */
typedef struct {
    const Lexeme *first, *last;
} Stretch;

static GHashTable *stretches; /* A GArray of them by the interned name that #line gives. */
static GHashTable *read_files;

static bool is_number(const Lexeme *lexeme)
{
    return g_ascii_isdigit(lexeme->text[*lexeme->text == '.' && lexeme->length > 1]);
}

/* The lexer leaves each character of punctuation apart. */
static bool is_one_token(const Lexeme *first, const Lexeme *second)
{
    if (!first->length || !second->length || !lexemes_touch(first, second))
        return false;
    const Lexeme both = {.text = first->text, .length = first->length + second->length};
    if (is_number(first))
        return *second->text == '.' || g_ascii_isalnum(*second->text) ||
               (strchr("+-", *second->text) && strchr("eEpP", second->text[-1]));
    return (lexeme_is(first, ".") && is_number(second)) ||
           (lexeme_is(first, "L u U u8") && strchr("\"'", *second->text)) ||
           lexeme_is(&both, "-> :: ## && || ++ -- == != <= >= << += -= *= /= %= &= |= ^= .. ...");
}

static GArray *tokens_of(const GString *text)
{
    GArray *tokens = g_array_prepend_vals(lexemes_of(text), &(Lexeme){0}, 1);
    Lexeme *all = (Lexeme *)tokens->data;
    guint last = 0;
    for (guint i = 1; i < tokens->len; i++) {
        if (is_one_token(&all[last], &all[i]))
            all[last].length += all[i].length;
        else
            all[++last] = all[i];
    }
    return g_array_append_vals(g_array_set_size(tokens, last + 1), &(Lexeme){0}, 1);
}

static void add_stretch(const char *name, const Lexeme *first, const Lexeme *last)
{
    if (!g_hash_table_contains(stretches, name))
        g_hash_table_insert(stretches, (void *)name, g_array_new(false, false, sizeof(Stretch)));
    g_array_append_vals(g_hash_table_lookup(stretches, name), &(Stretch){first, last}, first <= last);
}

/* Renumbers its lines as its #line directives do. */
static void read_file(const char *name)
{
    char *bytes = NULL;
    gsize size = 0;
    if (!g_hash_table_add(read_files, (void *)name) || !g_file_test(name, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(name, &bytes, &size, NULL))
        return;
    Lexeme *first = (Lexeme *)tokens_of(&(GString){bytes, size, size})->data + 1, *at = first;
    for (uint32_t shift = 0; at->text; at++) {
        const bool is_directive = at->in_directive && lexeme_is(at, "#") && (!at[-1].in_directive || !at[-1].length);
        const Lexeme *number = is_directive ? at + 1 + lexeme_is(at + 1, "line") : NULL;
        const uint32_t line = at->line;
        at->line += shift;
        if (!number || !number->length || !is_number(number))
            continue;
        add_stretch(name, first, at - 1);
        shift = (uint32_t)strtoul(number->text, NULL, 10) - line - 1;
        g_autofree char *quoted =
            number[1].length > 1 && *number[1].text == '"' ? g_strndup(number[1].text + 1, number[1].length - 2) : NULL;
        name = quoted ? intern_taken(g_strcompress(quoted)) : name;
        while (at->length && at[1].text)
            at++;
        first = at + 1;
    }
    add_stretch(name, first, at - 1);
}

static const Lexeme *search(Stretch stretch, FilePlace place, bool may_be_inside)
{
    if (place.line < stretch.first->line || place.line > stretch.last->line)
        return NULL;
    while (stretch.first < stretch.last) {
        const Lexeme *middle = stretch.last - (stretch.last - stretch.first) / 2;
        if (middle->line == place.line ? middle->column <= place.column : middle->line < place.line)
            stretch.first = middle;
        else
            stretch.last = middle - 1;
    }
    const Lexeme *found = stretch.first;
    return found->line == place.line && place.column - found->column < (may_be_inside ? found->length : 1) ? found
                                                                                                           : NULL;
}

static const Lexeme *search_all(const char *name, FilePlace place, bool may_be_inside)
{
    const GArray *all = g_hash_table_lookup(stretches, name);
    const Lexeme *found = NULL;
    for (guint i = 0; all && i < all->len && !found; i++)
        found = search(g_array_index(all, Stretch, i), place, may_be_inside);
    return found;
}

const Lexeme *lexeme_at(FilePlace place, bool may_be_inside)
{
    static const char *last_asked, *name;
    if (!place.file)
        return NULL;
    if (!stretches) {
        stretches = g_hash_table_new(NULL, NULL);
        read_files = g_hash_table_new(NULL, NULL);
        read_file(intern(gcc_input_file()));
    }
    name = place.file == last_asked ? name : intern(place.file);
    last_asked = place.file;
    if (!g_hash_table_contains(stretches, name))
        read_file(name);
    return search_all(name, place, may_be_inside);
}

const Lexeme *lexeme_step(const Lexeme *lexeme, int direction)
{
    const Lexeme *next = lexeme + direction;
    while (!lexeme->in_directive && next->in_directive)
        next += direction;
    return next->length && next->in_directive == lexeme->in_directive ? next : NULL;
}

int lexeme_nesting(const Lexeme *lexeme)
{
    return lexeme && lexeme->length == 1 ? !!strchr("([{", *lexeme->text) - !!strchr(")]}", *lexeme->text) : 0;
}

const Lexeme *lexeme_partner(const Lexeme *bracket)
{
    const int direction = lexeme_nesting(bracket);
    for (int depth = direction; depth && bracket; depth += lexeme_nesting(bracket))
        bracket = lexeme_step(bracket, direction);
    return direction ? bracket : NULL;
}
