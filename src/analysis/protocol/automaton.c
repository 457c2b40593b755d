/* Glushkov's construction, and then subsets: a state is the set of mentions that the last symbol may have been. */
#include "analysis/protocol/automaton.h"

enum { WORD_BITS = 64, SET_WORDS = MOST_MENTIONS / WORD_BITS + 1 };

/* Mentions count from 1, and 0 stands for the start. */
typedef struct {
    uint64_t words[SET_WORDS];
} Set;

typedef struct {
    Set first, last;
    bool may_be_empty;
} Fragment;

typedef struct {
    unsigned count;
    Set follows[MOST_MENTIONS + 1];
    Set of_symbol[MOST_MENTIONS];
    Set all, final;
} Mentions;

static Set only(unsigned mention)
{
    Set set = {0};
    set.words[mention / WORD_BITS] = UINT64_C(1) << mention % WORD_BITS;
    return set;
}

static bool has(const Set *set, unsigned mention)
{
    return set->words[mention / WORD_BITS] >> mention % WORD_BITS & 1;
}

static void unite(Set *set, const Set *other)
{
    for (size_t i = 0; i < SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

/* Returns whether they have any in common. */
static bool intersect(const Set *first, const Set *second, Set *common)
{
    uint64_t any = 0;
    for (size_t i = 0; i < SET_WORDS; i++)
        any |= common->words[i] = first->words[i] & second->words[i];
    return any;
}

static void let_follow(Mentions *mentions, const Set *earlier, const Set *later)
{
    for (unsigned i = 0; i <= mentions->count; i++)
        if (has(earlier, i))
            unite(&mentions->follows[i], later);
}

static Fragment add_mention(Mentions *mentions, ProtocolSymbol symbol)
{
    const Set set = only(++mentions->count);
    unite(&mentions->of_symbol[symbol], &set);
    unite(&mentions->all, &set);
    return (Fragment){set, set, false};
}

static void repeat(Mentions *mentions, Fragment *fragment, const ExpressionPart *part)
{
    fragment->may_be_empty |= part->may_skip;
    if (part->may_repeat)
        let_follow(mentions, &fragment->last, &fragment->first);
}

static void add_choice(Fragment *left, const Fragment *right)
{
    unite(&left->first, &right->first);
    unite(&left->last, &right->last);
    left->may_be_empty |= right->may_be_empty;
}

static void append(Mentions *mentions, Fragment *left, const Fragment *right)
{
    let_follow(mentions, &left->last, &right->first);
    if (left->may_be_empty)
        unite(&left->first, &right->first);
    if (!right->may_be_empty)
        left->last = (Set){0};
    unite(&left->last, &right->last);
    left->may_be_empty &= right->may_be_empty;
}

static Mentions *mentions_of(const Expression *expression)
{
    Mentions *mentions = g_new0(Mentions, 1);
    g_autofree Fragment *stack = g_new0(Fragment, MOST_MENTIONS + 1);
    Fragment *top = stack;
    *top = (Fragment){.last = mentions->all = only(0)};
    for (guint i = 0; i < expression->parts->len; i++) {
        const ExpressionPart *part = &g_array_index(expression->parts, ExpressionPart, i);
        if (part->kind == PART_MENTION)
            *++top = add_mention(mentions, part->symbol);
        else if (part->kind == PART_REPEAT)
            repeat(mentions, top, part);
        else if (part->kind == PART_CHOICE)
            add_choice(top - 1, top);
        else
            append(mentions, top - 1, top);
        top -= part->kind == PART_CHOICE || part->kind == PART_SEQUENCE;
    }
    append(mentions, stack, top);
    mentions->final = stack->last;
    return mentions;
}

static guint set_hash(const void *key)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < SET_WORDS; i++)
        hash = (hash ^ hash >> 32 ^ ((const Set *)key)->words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return (guint)(hash >> 32);
}

static gboolean sets_equal(const void *left, const void *right)
{
    return !memcmp(left, right, sizeof(Set));
}

typedef struct {
    GPtrArray *sets;    /* By state. */
    GHashTable *states; /* By set. */
} Subsets;

static AutomatonState state_of(const Subsets *subsets, Set set)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(subsets->states, &set, NULL, &known))
        return (AutomatonState)GPOINTER_TO_UINT(known);
    const guint state = subsets->sets->len;
    g_ptr_array_add(subsets->sets, g_memdup2(&set, sizeof set));
    g_hash_table_insert(subsets->states, subsets->sets->pdata[state], GUINT_TO_POINTER(state));
    return (AutomatonState)state;
}

static void add_row(Automaton *automaton, const Mentions *mentions, const Subsets *subsets, const Set *set)
{
    Set following = {0}, common;
    for (unsigned i = 0; i <= mentions->count; i++)
        if (has(set, i))
            unite(&following, &mentions->follows[i]);
    for (guint symbol = 0; symbol < automaton->symbol_count; symbol++) {
        const AutomatonState next =
            intersect(&following, &mentions->of_symbol[symbol], &common) ? state_of(subsets, common) : STATE_DEAD;
        g_array_append_val(automaton->next, next);
    }
    const bool accepts = intersect(set, &mentions->final, &common);
    g_array_append_val(automaton->accepts, accepts);
}

Automaton *automaton_new(const Expression *expression, GError **error)
{
    g_autofree Mentions *mentions = mentions_of(expression);
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) states = g_hash_table_new(set_hash, sets_equal);
    const Subsets subsets = {sets, states};
    const Set fixed[] = {[STATE_DEAD] = {{0}}, [STATE_START] = only(0), [STATE_UNKNOWN] = mentions->all};
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        state_of(&subsets, fixed[i]);

    g_autoptr(Automaton) automaton = g_new(Automaton, 1);
    *automaton = (Automaton){expression->terms->len, g_array_new(false, false, sizeof(AutomatonState)),
                             g_array_new(false, false, sizeof(bool))};
    for (guint state = 0; state < sets->len && sets->len <= MOST_STATES; state++)
        add_row(automaton, mentions, &subsets, sets->pdata[state]);
    if (sets->len <= MOST_STATES)
        return g_steal_pointer(&automaton);
    fail(error, "the expression needs an automaton of more than %d states\nCheck it as several smaller ones.",
         MOST_STATES);
    return NULL;
}

void automaton_free(Automaton *automaton)
{
    g_array_unref(automaton->next);
    g_array_unref(automaton->accepts);
    g_free(automaton);
}

bool automaton_expects_alike(const Automaton *automaton, AutomatonState first, AutomatonState second)
{
    for (guint symbol = 0; symbol < automaton->symbol_count; symbol++)
        if ((automaton_next(automaton, first, symbol) == STATE_DEAD) !=
            (automaton_next(automaton, second, symbol) == STATE_DEAD))
            return false;
    return automaton_accepts(automaton, first) == automaton_accepts(automaton, second);
}
