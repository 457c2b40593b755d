#include "gcc/shim/notes.h"

#include "base/intern.h"
#include "format/source.h"
#include "gcc/source/folded.h"
#include "gcc/source/note_table.h"
#include "gcc/source/spelling.h"
#include "mapping/source_files.h"

#include <inttypes.h>

enum { LONGEST_HEAD = 200 };

/* The function that is being marked. */
static struct {
    Token name, brace;
    uint32_t end_line;
    GArray *open_places;      /* Of Token: the statements around and before the current one. */
    GHashTable *open;         /* Their keys. */
    GHashTable *macro_starts; /* By the key of each use of one: how many statements start there. */
    uint32_t initialisers_line;
    bool in_argument_control; /* The current statement is an if, a loop or a switch in a macro's argument. */
    const char *hash;
} current;

static NoteId add(NoteKind kind, Token at, Token end, const char *first, const char *second)
{
    if (!at.place.file)
        return 0;
    const Position position = {source_path(at.place.file), at.place.line, at.place.column};
    return note_table_add(
        (Mark){kind, position, MAX(at.place.line, token_outermost(end).place.line), intern(first), intern(second)});
}

static NoteId add_statement(NoteKind kind, Token at, Token end)
{
    return add(kind, at, end, "", current.hash);
}

bool notes_want(GccLocation function)
{
    return token_is_in_wanted_file((Token){.place = gcc_file_place(function)});
}

bool notes_function_has_line(GccLocation name, GccLocation place)
{
    const FilePlace sought = gcc_file_place(place);
    Token at = token_at(name);
    if (g_strcmp0(at.place.file, sought.file) || at.place.line > sought.line)
        return false;
    while (token_exists(at) && at.place.line < sought.line) {
        const bool is_block = token_is(at, "{");
        at = token_is(at, "( [ {") ? token_partner(at) : at;
        /* A member's first value may be in braces too. */
        if (is_block && token_exists(at) && !token_is(token_beside(at, 1), ", { catch"))
            return at.place.line >= sought.line;
        at = token_beside(at, 1);
    }
    return true;
}

bool notes_are_users(GccLocation token)
{
    return token_is_users(token_at(token));
}

bool notes_have_text(GccLocation token)
{
    return token_spelled(token_at(token)).lexeme && token_outermost(token_at(token)).lexeme;
}

bool notes_start_with(GccLocation token, const char *words)
{
    return token && (!notes_have_text(token) || token_is(token_at(token), words));
}

bool notes_is_built_in(GccLocation token)
{
    while (gcc_macro_use(token).first)
        token = gcc_token_origin(token);
    return token <= BUILT_IN_LOCATION;
}

/* GCC points at the start of `Outer<T>::name`. */
static Token without_scopes(Token name)
{
    Token at = name;
    for (int i = 0; i < LONGEST_HEAD && token_exists(at) && !token_is(at, "( [ { ; = operator"); i++) {
        const bool is_scope = token_is(at, "::");
        at = token_beside(at, 1);
        name = is_scope ? at : name;
    }
    return token_is(at, "( operator") ? name : (Token){0};
}

/* Trees do not show all that an edit can change, such as a template's arguments. */
static uint64_t hash_of_text(Token name, Token end)
{
    uint64_t hash = 0;
    const Lexeme *last = token_outermost(end).lexeme;
    const bool is_in_one_file = !g_strcmp0(token_outermost(name).place.file, token_outermost(end).place.file);
    for (const Lexeme *at = token_outermost(name).lexeme; is_in_one_file && at && last && at < last && at->text; at++)
        hash = at->in_directive ? hash : hash * 31 + source_hash(at->text, at->length);
    return hash;
}

NoteId note_function(GccLocation name, GccLocation end, uint64_t hash, const char *symbol, bool only_initialises)
{
    if (!current.open) {
        current.open_places = g_array_new(false, false, sizeof(void *));
        current.open = g_hash_table_new(NULL, NULL);
        current.macro_starts = g_hash_table_new(NULL, NULL);
    }
    notes_close_block(0);
    g_hash_table_remove_all(current.macro_starts);
    const Token own = without_scopes(token_at(name)),
                named = token_exists(own) && !only_initialises ? own : token_at(name), last = token_at(end),
                brace = token_is(last, "}") ? token_partner(last) : (Token){0};
    current.name = token_written(named);
    current.brace = token_written(brace);
    current.end_line = MAX(token_outermost(last).place.line, current.name.place.line);
    current.initialisers_line = only_initialises ? 0 : current.name.place.line;
    current.hash = intern_taken(g_strdup_printf(":%" PRIu64, hash + hash_of_text(named, last)));
    g_autofree char *fields = g_strdup_printf("%u:%u%s", current.end_line, token_expansion(named), current.hash);
    return add(only_initialises ? NOTE_INITIALISERS : NOTE_FUNCTION, current.name, current.name, fields,
               symbol ? symbol : "");
}

NoteId note_return(void)
{
    return add(NOTE_RETURN, current.name, current.name, "", "");
}

NoteId note_catch(GccLocation at)
{
    const Token written = token_written(token_at(at));
    return add(NOTE_CATCH, token_exists(written) ? written : current.name, written, "", "");
}

size_t notes_open_block(void)
{
    return current.open_places->len;
}

void notes_close_block(size_t block)
{
    for (size_t i = block; i < current.open_places->len; i++)
        g_hash_table_remove(current.open, g_array_index(current.open_places, void *, i));
    g_array_set_size(current.open_places, (guint)block);
}

static void *key_of(Token token)
{
    const uint64_t place[] = {token.in_macro, token.place.line, token.place.column,
                              token.place.file ? g_str_hash(token.place.file) : 0};
    return GSIZE_TO_POINTER(source_hash(place, sizeof place));
}

static bool open_place(Token token)
{
    void *key = key_of(token);
    const bool is_new = g_hash_table_add(current.open, key);
    g_array_append_vals(current.open_places, &key, is_new);
    return is_new;
}

/* The end of a head in parentheses, or the last token before a semicolon or a block. */
static Token end_of_own_text(Token start)
{
    if (token_is(start, "if while for switch")) {
        const Token next = token_beside(start, 1);
        return token_partner(token_is(next, "(") ? next : token_beside(next, 1));
    }
    Token last = start;
    for (Token at = start; token_exists(at) && !token_is(at, "; do try } ) ]"); at = token_beside(last, 1)) {
        const Token before = last;
        if (token_is(at, "{") && token_is(before, ") ] mutable noexcept"))
            return at;
        last = token_is(at, "( [ {") ? token_partner(at) : at;
        if (!token_exists(last))
            return before;
    }
    return last;
}

bool notes_is_in_head(GccLocation start)
{
    const Token before = token_step(token_at(start), -1);
    return token_is(before, "(") && token_is(token_step(before, -1), "for if switch constexpr");
}

/* All that one use of a macro expands to is one statement. One that closes a block starts another after it. */
NotePair note_statement(GccLocation location, bool has_code)
{
    const Token start = token_at(location), use = token_outermost(start);
    const bool is_control = token_is(start, "if while for do switch");
    current.in_argument_control = is_control && start.in_macro && token_is_written_out(start);
    if (!(has_code || is_control) || token_is(start, "; { } case default using typedef static_assert"))
        return (NotePair){0};
    if (token_is(start, "goto") && token_is(token_beside(start, 1), "*") && token_is_users(start)) {
        const SpelledText target =
            condition_spelled((TokenSpan){token_beside(token_beside(start, 1), 1), end_of_own_text(start)});
        return (NotePair){
            add(NOTE_GOTO, target.at, target.at, start.in_macro ? "1" : "", target.text ? target.text : ""), 0};
    }
    const Token end = end_of_own_text(start), written = token_written(start);
    TokenSpan in_file;
    const bool has_own_line = start.in_macro && token_is_written_out(start) && written.place.line != use.place.line;
    Token at = start.in_macro && !has_own_line && span_in_file((TokenSpan){start, end}, &in_file) ? in_file.first : use;
    const NoteKind kind = token_is(start, "while for do") ? NOTE_LOOP : NOTE_STATEMENT;
    NotePair notes = {0};
    if (open_place(at)) {
        const bool is_macros = start.in_macro && tokens_are_one(at, use);
        const Token last = is_macros ? end_of_own_text(use) : token_written(end);
        /* Counts at one place add up, so each gets a column of its own. */
        if (is_macros) {
            const guint earlier = GPOINTER_TO_UINT(g_hash_table_lookup(current.macro_starts, key_of(use)));
            g_hash_table_insert(current.macro_starts, key_of(use), GUINT_TO_POINTER(earlier + 1));
            at.place.column += earlier;
        }
        notes.first = add_statement(kind, at, last);
    }
    if (has_own_line && open_place(start))
        notes.second = add_statement(kind, written, token_written(end));
    return notes;
}

static Token member_initialiser(const char *name)
{
    bool is_in_list = false;
    for (Token at = current.name; token_exists(at) && !tokens_are_one(at, current.brace) && !token_is(at, ";");
         at = token_beside(token_is(at, "( [ {") ? token_partner(at) : at, 1)) {
        if (is_in_list && token_is(at, name) && token_is(token_beside(at, 1), "( { <"))
            return at;
        is_in_list |= token_is(at, ":");
    }
    return (Token){0};
}

bool notes_initialises_member(const char *name)
{
    return token_exists(current.brace) && token_exists(member_initialiser(name));
}

NoteId note_member_initialiser(const char *name)
{
    const Token at = member_initialiser(name);
    const uint32_t earlier = current.initialisers_line;
    current.initialisers_line = at.place.line;
    return earlier == at.place.line ? 0 : add_statement(NOTE_STATEMENT, at, at);
}

NoteId note_initialiser(GccLocation location)
{
    const Token at = token_written(token_at(location));
    return token_is_in_wanted_file(at) && open_place(at) ? add_statement(NOTE_STATEMENT, at, at) : 0;
}

NotePair note_loop_body(GccLocation location, bool is_tested, bool repeats)
{
    const Token start = token_at(location);
    const Token body = token_step(token_is(start, "do") ? start : end_of_own_text(start), 1);
    const bool has_brace = token_is(body, "{") && !body.in_macro;
    const bool is_all_in_macro = start.in_macro && tokens_are_one(token_outermost(start), token_outermost(body));
    NotePair notes = {0, has_brace ? add_statement(NOTE_STATEMENT, body, body) : 0};
    Token at = token_is_written_out(start) ? token_written(start) : token_outermost(start);
    /* The head of a loop counts its turns, also where no condition or brace on its line does that. */
    if (!(is_tested && !start.in_macro) && !is_all_in_macro && repeats &&
        !(has_brace && body.place.line == at.place.line)) {
        at.place.column++;
        notes.first = add_statement(NOTE_STATEMENT, at, at);
    }
    return notes;
}

/* The parts of a head in parentheses, which semicolons divide. Returns how many there are. */
static guint parts_of_head(Token keyword, TokenSpan parts[3])
{
    Token open = token_beside(keyword, 1);
    open = token_is(open, "constexpr co_await") ? token_beside(open, 1) : open;
    if (!token_is(open, "("))
        return 0;
    guint count = 0;
    parts[0] = (TokenSpan){token_beside(open, 1), open};
    for (Token at = parts[0].first; token_exists(at); at = token_beside(parts[count].last, 1)) {
        if (token_is(at, ")"))
            return count + 1;
        if (token_is(at, ";") && count < 2)
            parts[++count] = (TokenSpan){token_beside(at, 1), at};
        else
            parts[count].last = token_is(at, "( [ {") ? token_partner(at) : at;
    }
    return 0;
}

NoteId note_increment(GccLocation location)
{
    const Token start = token_at(location);
    TokenSpan parts[3];
    if (start.in_macro || parts_of_head(start, parts) != 3 || token_is(parts[2].first, ")") ||
        parts[2].first.place.line == start.place.line)
        return 0;
    return add_statement(NOTE_STATEMENT, parts[2].first, parts[2].last);
}

NoteId note_label(GccLocation location, const char *name)
{
    const Token at = token_at(location);
    return token_is_users(at) ? add(NOTE_LABEL, token_written(at), (Token){0}, name, "") : 0;
}

NoteId note_case(GccLocation location, const char *value)
{
    const Token keyword = token_at(location);
    if (!value)
        return add(NOTE_CASE, token_written(keyword), (Token){0}, "default", "");
    TokenSpan span = {token_step(keyword, 1), keyword};
    for (Token at = span.first; token_exists(at) && !token_is(at, ": ;"); at = token_beside(span.last, 1))
        span.last = token_is(at, "(") ? token_partner(at) : at;
    const char *text = token_exists(span.last) ? span_spelled(span).text : NULL;
    return add(NOTE_CASE, token_written(keyword), (Token){0}, *value || !text ? value : text, text ? text : value);
}

/* The tests of a statement that is a macro's argument are as much the user's own as the statement. */
static const char *macro_flag(Token token)
{
    token = token_as_written(token);
    return token.in_macro && !(current.in_argument_control && token_is_written_out(token)) ? "1" : "";
}

static NoteId add_decision(NoteKind kind, TokenSpan span, Token token, const char *otherwise)
{
    if (!token_is_users(token))
        return 0;
    const SpelledText spelled = condition_spelled(span);
    const Token at = token_exists(spelled.at) ? spelled.at : token_written(token);
    return add(kind, at, spelled.end, macro_flag(token), spelled.text ? spelled.text : otherwise ? otherwise : "…");
}

/* Goes back over brackets to the nearest of these words. */
static Token back_to(Token at, const char *words)
{
    while (token_exists(at) && !token_is(at, words))
        at = token_step(token_is(at, ") ] }") ? token_partner(at) : at, -1);
    return at;
}

static TokenSpan span_of(GccRange range)
{
    Token last = token_ending_at(range.last);
    if (range.meaning == RANGE_EXACT)
        return (TokenSpan){token_at(range.first), last};
    if (range.meaning == RANGE_OF_NEXT_OPERAND)
        last = token_step(back_to(token_at(range.first), "&& || and or ;"), -1);
    const Token before =
        token_exists(last) ? back_to(last, "( [ { ; , && || and or ? : = += -= *= |= &= ^= return ! not") : last;
    return (TokenSpan){token_exists(before) ? token_step(before, 1) : last, last};
}

NoteId note_condition(GccRange condition, GccLocation token)
{
    return add_decision(NOTE_CONDITION, span_of(condition), token_at(token), condition.text);
}

NoteId note_switch(GccLocation location)
{
    const Token keyword = token_at(location);
    TokenSpan parts[3];
    const guint count = parts_of_head(keyword, parts);
    return add_decision(NOTE_SWITCH, count ? parts[count - 1] : (TokenSpan){0}, keyword, NULL);
}

NoteId note_condition_of(GccLocation location, GccRange otherwise)
{
    const Token keyword = token_at(location);
    TokenSpan parts[3];
    const guint count = token_is(keyword, "if while for") ? parts_of_head(keyword, parts) : 0;
    return add_decision(NOTE_CONDITION, count ? parts[MIN(count - 1, 1)] : span_of(otherwise), keyword, otherwise.text);
}

static Token next_choice_on(GccLocation start, const char *name)
{
    for (Token at = token_at(start); token_exists(at) && !token_is(at, ";"); at = token_beside(at, 1))
        if (token_is(at, name) && token_is(token_beside(at, 1), "?") &&
            !g_hash_table_contains(current.open, key_of(token_beside(at, 1))))
            return at;
    return (Token){0};
}

bool notes_has_choice_on(GccLocation start, const char *name)
{
    return token_exists(next_choice_on(start, name));
}

NoteId note_choice_on(GccLocation start, const char *name)
{
    const Token at = next_choice_on(start, name), question = token_beside(at, 1);
    return token_exists(at) && open_place(question) ? add_decision(NOTE_CONDITION, (TokenSpan){at, at}, question, name)
                                                    : 0;
}

FoldedNote note_folded_choice(GccLocation question, GccLocation last, const char *const names[2], bool is_absolute)
{
    FoldedChoice choice;
    const Token at = token_at(question);
    return folded_choice_read(at, token_ending_at(last), names, is_absolute, &choice) && open_place(at)
               ? (FoldedNote){add_decision(NOTE_CONDITION, choice.condition, at, NULL), choice.if_less, choice.if_equal}
               : (FoldedNote){0};
}

static Token operator_beside(TokenSpan operand, int direction)
{
    Token at = token_step(direction > 0 ? operand.last : operand.first, direction);
    while (token_is(at, direction > 0 ? ")" : "( ! not"))
        at = token_step(at, direction);
    return at;
}

WrittenOperator notes_operator_after(GccRange operand)
{
    const TokenSpan span = span_of(operand);
    if (!token_exists(span.last))
        return WRITTEN_OTHER;
    const Token next = operator_beside(span, 1);
    if (!token_spelled(span.last).lexeme && !token_exists(next))
        return WRITTEN_UNKNOWN;
    if (!token_is_users(next) || !token_is_in_wanted_file(token_outermost(next)))
        return WRITTEN_OTHER;
    return token_is(next, "&& and")  ? WRITTEN_AND
           : token_is(next, "|| or") ? WRITTEN_OR
           : token_is(next, "?")     ? WRITTEN_QUESTION
                                     : WRITTEN_OTHER;
}

bool notes_arms_are_swapped(GccRange condition, const FoldedArm arms[2])
{
    return folded_arms_are_swapped(operator_beside(span_of(condition), 1), arms);
}

const void *notes_key_of_operator_after(GccRange operand)
{
    return key_of(operator_beside(span_of(operand), 1));
}

/* With the parentheses around it, and each `!` before them. */
static TokenSpan with_negations(TokenSpan span)
{
    for (TokenSpan wider = span;;) {
        const Token before = token_step(wider.first, -1), after = token_step(wider.last, 1);
        if (token_is(before, "! not"))
            span = wider = (TokenSpan){before, wider.last};
        else if (token_is(before, "(") && token_is(after, ")"))
            wider = (TokenSpan){before, after};
        else
            return span;
    }
}

NoteId note_operand(GccRange operand, int towards_operator, bool was_inverted)
{
    const TokenSpan span = was_inverted ? with_negations(span_of(operand)) : span_of(operand);
    const Token token = operator_beside(span, towards_operator);
    return add_decision(NOTE_CONDITION, span, token_exists(token) ? token : span.first, operand.text);
}
