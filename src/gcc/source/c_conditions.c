#include "gcc/shim/c_tokens.h"

#include "base/order.h"
#include "gcc/source/spelling.h"

typedef struct {
    const CToken *tokens;
    uint32_t count;
    uint32_t *partners; /* Of brackets, and of the two ends of a pragma. */
    GArray *found;
} ConditionFinder;

static CTokenKind kind_at(const ConditionFinder *finder, uint32_t index)
{
    return index < finder->count ? finder->tokens[index].kind : C_SEMICOLON;
}

static bool opens(CTokenKind kind)
{
    return kind == C_OPEN || kind == C_OPEN_BRACE || kind == C_PRAGMA || kind == C_PARALLEL_PRAGMA;
}

static bool closes(CTokenKind kind)
{
    return kind == C_CLOSE || kind == C_CLOSE_BRACE || kind == C_PRAGMA_END;
}

/* Returns false if they do not pair up, which the parser will then say. */
static bool pair_brackets(const ConditionFinder *finder)
{
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < finder->count; i++) {
        if (opens(kind_at(finder, i)))
            g_array_append_val(open, i);
        if (!closes(kind_at(finder, i)))
            continue;
        if (!open->len)
            return false;
        finder->partners[i] = g_array_index(open, uint32_t, open->len - 1);
        finder->partners[finder->partners[i]] = i;
        g_array_set_size(open, open->len - 1);
    }
    return !open->len;
}

static bool ends_head(const ConditionFinder *finder, uint32_t index)
{
    const CTokenKind before =
        kind_at(finder, index) == C_CLOSE ? kind_at(finder, finder->partners[index] - 1) : C_OTHER;
    return before == C_IF || before == C_FOR || before == C_SWITCH;
}

static bool is_compound_literal(const ConditionFinder *finder, uint32_t brace)
{
    return kind_at(finder, brace - 1) == C_CLOSE && !ends_head(finder, brace - 1);
}

static bool ends_cast(const ConditionFinder *finder, uint32_t index)
{
    return kind_at(finder, index - 1) == C_TYPE && kind_at(finder, finder->partners[index] - 1) != C_VALUE;
}

/* && may also take a label's address. */
static bool is_logical(const ConditionFinder *finder, uint32_t index)
{
    const CTokenKind kind = kind_at(finder, index), before = kind_at(finder, index - 1);
    return kind == C_OR || (kind == C_AND && (before == C_VALUE || before == C_CLOSE_BRACE ||
                                              (before == C_CLOSE && !ends_cast(finder, index - 1)) ||
                                              (before == C_TYPE && kind_at(finder, index - 2) == C_OTHER)));
}

/* The farthest token of the operand on one side of an operator. */
static uint32_t end_of_operand(const ConditionFinder *finder, uint32_t from, int direction)
{
    const CTokenKind own = kind_at(finder, from);
    for (uint32_t at = from;;) {
        const uint32_t next = at + (uint32_t)direction;
        const CTokenKind kind = kind_at(finder, next);
        const bool is_bracket =
            direction > 0 ? kind == C_OPEN || kind == C_OPEN_BRACE : kind == C_CLOSE || kind == C_CLOSE_BRACE;
        const bool binds_tighter =
            kind == C_AND ? own != C_AND || !is_logical(finder, next) : kind == C_OR && own == C_QUESTION;
        const bool is_statement =
            direction < 0 && (ends_head(finder, next) ||
                              (kind == C_CLOSE_BRACE && !is_compound_literal(finder, finder->partners[next])));
        if (is_statement || !(is_bracket || binds_tighter || kind <= C_TYPE || kind == C_NOT))
            return at;
        at = is_bracket ? finder->partners[next] : next;
    }
}

static bool is_users(const ConditionFinder *finder, uint32_t index)
{
    return token_is_users(token_at(finder->tokens[index].location));
}

/* Its outermost operator, if that is no tighter than &&; or else `first`. */
static uint32_t loosest_operator(const ConditionFinder *finder, uint32_t first, uint32_t last)
{
    uint32_t loosest = first;
    for (uint32_t at = first; at <= last; at = opens(kind_at(finder, at)) ? finder->partners[at] + 1 : at + 1) {
        const CTokenKind kind = kind_at(finder, at);
        if (kind == C_QUESTION || kind == C_COMMA || kind == C_SEPARATOR)
            return at;
        loosest = at > first && is_logical(finder, at) && kind_at(finder, loosest) != C_OR ? at : loosest;
    }
    return loosest;
}

/* One that is only && and || of others is no condition itself. */
static void add_condition(const ConditionFinder *finder, uint32_t first, uint32_t last, uint32_t owner)
{
    if (first > last || !is_users(finder, owner))
        return;
    const bool is_value = kind_at(finder, owner) == C_QUESTION && kind_at(finder, owner + 1) == C_COLON;
    for (uint32_t start = first, end = last; start < end;) {
        const uint32_t loosest = loosest_operator(finder, start, end);
        if (loosest != start && is_logical(finder, loosest) && is_users(finder, loosest))
            return;
        if (loosest == start && kind_at(finder, start) == C_NOT)
            start++;
        else if (kind_at(finder, start) == C_OPEN && finder->partners[start] == end)
            start++, end--;
        else
            break;
    }
    g_array_append_vals(finder->found, &(CCondition){first, last, owner, is_value}, 1);
}

static void add_operands(const ConditionFinder *finder, uint32_t index)
{
    const uint32_t first = end_of_operand(finder, index, -1);
    const bool is_choice = kind_at(finder, index) == C_QUESTION;
    /* In a chain, what lies between two operators belongs to the first. */
    if (is_choice || kind_at(finder, first - 1) != kind_at(finder, index))
        add_condition(finder, first, index - 1, index);
    if (!is_choice)
        add_condition(finder, index + 1, end_of_operand(finder, index, 1), index);
}

static uint32_t next_semicolon(const ConditionFinder *finder, uint32_t at)
{
    while (kind_at(finder, at) != C_SEMICOLON && !closes(kind_at(finder, at)))
        at = opens(kind_at(finder, at)) ? finder->partners[at] + 1 : at + 1;
    return at;
}

/* Of the heads of the loops that a pragma may apply to, or of an atomic statement. */
static uint32_t end_of_directive(const ConditionFinder *finder, uint32_t pragma)
{
    uint32_t last = finder->partners[pragma];
    if (token_is(token_beside(token_at(finder->tokens[pragma].location), 2), "atomic"))
        return kind_at(finder, last + 1) == C_OPEN_BRACE ? finder->partners[last + 1]
                                                         : next_semicolon(finder, last + 1);
    for (uint32_t at = last + 1; kind_at(finder, at) == C_FOR && kind_at(finder, at + 1) == C_OPEN;) {
        last = finder->partners[at + 1];
        bool collapses = false;
        for (uint32_t i = pragma; i < finder->partners[pragma]; i++)
            collapses |= token_is(token_at(finder->tokens[i].location), "collapse ordered tile");
        at = collapses ? last + 1 + (kind_at(finder, last + 1) == C_OPEN_BRACE) : pragma;
    }
    return last;
}

static int outer_first(const void *left, const void *right)
{
    const CCondition *first = left, *second = right;
    return first->first != second->first ? COMPARE(first->first, second->first) : COMPARE(second->last, first->last);
}

CCondition *hook_find_conditions(const CToken *tokens, uint32_t count, size_t *found)
{
    g_autofree uint32_t *partners = g_new0(uint32_t, count);
    const ConditionFinder finder = {tokens, count, partners, g_array_new(false, false, sizeof(CCondition))};
    for (uint32_t at = pair_brackets(&finder) ? 0 : count; at < count; at++) {
        const CTokenKind kind = tokens[at].kind;
        const bool has_head = kind_at(&finder, at + 1) == C_OPEN;
        if (kind == C_PRAGMA || kind == C_PARALLEL_PRAGMA) {
            at = kind == C_PRAGMA ? partners[at] : end_of_directive(&finder, at);
        } else if (kind == C_IF && has_head) {
            add_condition(&finder, at + 2, partners[at + 1] - 1, at);
        } else if (kind == C_FOR && has_head) {
            const uint32_t first = next_semicolon(&finder, at + 2) + 1;
            add_condition(&finder, first, MIN(next_semicolon(&finder, first), partners[at + 1]) - 1, at);
        } else if (kind == C_QUESTION || is_logical(&finder, at)) {
            add_operands(&finder, at);
        }
    }
    g_array_sort(finder.found, outer_first);
    *found = finder.found->len;
    return (CCondition *)g_array_free(finder.found, false);
}
