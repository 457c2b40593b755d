#include "base/lexer.h"

typedef struct {
    const char *at, *end, *line_start;
    uint32_t line, diff_line;
} Lexer;

static bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || byte == '$' || (unsigned char)byte > 0x7f;
}

static bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static void advance_to(Lexer *lexer, const char *place)
{
    for (; lexer->at < place; lexer->at++) {
        lexer->diff_line += *lexer->at == '\n';
        if (*lexer->at == '\n' || (*lexer->at == '\r' && lexer->at[1] != '\n')) {
            lexer->line++;
            lexer->line_start = lexer->at + 1;
        }
    }
}

/* Past a backslash and the ending of its line; or `at` itself. The text ends with a zero. */
static const char *after_splice(const char *at)
{
    const char *next = at + (*at == '\\');
    return next == at || !is_line_end(*next) ? at : next + 1 + (next[0] == '\r' && next[1] == '\n');
}

static const char *after_comment(const char *at, const char *end)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *close = memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        return close ? close + 2 : end;
    }
    if (at[0] == '/' && at[1] == '/')
        while (at < end && !is_line_end(*at))
            at = MAX(after_splice(at), at + 1);
    return at;
}

static const char *after_quotes(const char *at, const char *end)
{
    const char quote = *at++;
    while (at < end && *at != quote && !is_line_end(*at))
        at = MAX(after_splice(at), at + 1 + (*at == '\\'));
    return MIN(at + (at < end && *at == quote), end);
}

static const char *after_raw_string(const char *at, const char *end)
{
    enum { LONGEST_DELIMITER = 16 };
    const size_t length = strcspn(at + 1, "(\n");
    if (length > LONGEST_DELIMITER || at[1 + length] != '(')
        return at;
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)length, at + 1);
    const char *found = memmem(at, (size_t)(end - at), closing, length + 2);
    return found ? found + length + 2 : end;
}

static const char *after_token(const char *start, const char *end)
{
    const char *at = start;
    while (at < end && (is_word_byte(*at) || (g_ascii_isdigit(*start) && *at == '\'' && is_word_byte(at[1]))))
        at++;
    if (at > start)
        return *at == '"' && at[-1] == 'R' && at - start <= 3 ? after_raw_string(at, end) : at;
    return *at == '"' || *at == '\'' ? after_quotes(at, end) : at + 1;
}

GArray *lexemes_of(const GString *text)
{
    GArray *lexemes = g_array_new(false, false, sizeof(Lexeme));
    const char *start = text->str + (g_str_has_prefix(text->str, "\xef\xbb\xbf") ? 3 : 0);
    Lexer lexer = {start, text->str + text->len, start, 1, 1};
    Lexeme last = {.text = ""};
    bool in_directive = false, starts_line = true;
    while (lexer.at < lexer.end) {
        const char *at = lexer.at, *skipped = MAX(after_splice(at), after_comment(at, lexer.end));
        const bool ends_line = skipped == at && is_line_end(*at), is_token = skipped == at && !g_ascii_isspace(*at);
        const char *next = is_token ? after_token(at, lexer.end) : MAX(skipped, at + 1);
        in_directive |= is_token && starts_line && *at == '#';
        if (is_token || (ends_line && in_directive)) {
            const bool may_merge =
                in_directive || (!is_word_byte(*at) && !is_word_byte(*last.text)) || *at == '"' || *at == '\'';
            last = (Lexeme){at,
                            is_token ? (uint32_t)(next - at) : 0,
                            lexer.line,
                            (uint32_t)(at - lexer.line_start) + 1,
                            lexer.diff_line,
                            is_token && may_merge && last.text + last.length == at,
                            in_directive};
            g_array_append_val(lexemes, last);
        }
        starts_line = ends_line || (starts_line && !is_token);
        in_directive &= !ends_line;
        advance_to(&lexer, next);
    }
    return lexemes;
}

bool lexemes_are_equal(const Lexeme *left, const Lexeme *right)
{
    return left->length == right->length && left->in_directive == right->in_directive &&
           !memcmp(left->text, right->text, left->length) &&
           (left->is_joined == right->is_joined || (!left->in_directive && strchr("(){}[];,", *left->text)));
}

bool lexeme_is_word(const Lexeme *lexeme)
{
    return lexeme->length && is_word_byte(*lexeme->text) && !g_ascii_isdigit(*lexeme->text);
}

bool lexeme_is(const Lexeme *lexeme, const char *words)
{
    for (size_t length = 0; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == lexeme->length && !memcmp(words, lexeme->text, length))
            return true;
    }
    return false;
}
