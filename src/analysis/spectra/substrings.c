/* A suffix automaton (Blumer et al., 1985) of all the spellings, with a separator after each. */
#include "analysis/spectra/substrings.h"

#include <xxhash.h>

#define NONE G_MAXUINT
#define SEPARATOR UINT32_MAX

/* All the stretches that end at the same places. SuffixState 0 is the empty one. */
typedef struct {
    guint longest;
    guint shorter; /* The state of the longest suffix that ends at more places. */
    guint first_move;
} SuffixState;

typedef struct {
    PathToken token;
    guint to, next;
} SuffixEdge;

struct Substrings {
    GArray *states, *moves;
    GHashTable *index; /* One more than a SuffixEdge's, by move_key. */
    guint last;
};

static guint hash_key(const void *key)
{
    return (guint)XXH3_64bits((const void *)&key, sizeof key);
}

static void *move_key(guint state, PathToken token)
{
    return GSIZE_TO_POINTER((size_t)state << 32 | token);
}

static SuffixState *state_at(const Substrings *set, guint state)
{
    return &g_array_index(set->states, SuffixState, state);
}

/* The result lasts until the next add_move. */
static SuffixEdge *find_move(const Substrings *set, guint state, PathToken token)
{
    const guint found = GPOINTER_TO_UINT(g_hash_table_lookup(set->index, move_key(state, token)));
    return found ? &g_array_index(set->moves, SuffixEdge, found - 1) : NULL;
}

static void add_move(const Substrings *set, guint state, PathToken token, guint to)
{
    g_array_append_vals(set->moves, &(SuffixEdge){token, to, state_at(set, state)->first_move}, 1);
    state_at(set, state)->first_move = set->moves->len - 1;
    g_hash_table_insert(set->index, move_key(state, token), GUINT_TO_POINTER(set->moves->len));
}

static guint add_state(const Substrings *set, guint longest, guint shorter)
{
    return g_array_append_vals(set->states, &(SuffixState){longest, shorter, NONE}, 1)->len - 1;
}

/* Gives the shorter stretches of `whole`, up to that which `token` makes of `state`, a state of their own. */
static guint split(const Substrings *set, guint whole, guint state, PathToken token)
{
    const guint part = add_state(set, state_at(set, state)->longest + 1, state_at(set, whole)->shorter);
    for (guint i = state_at(set, whole)->first_move; i != NONE;) {
        const SuffixEdge move = g_array_index(set->moves, SuffixEdge, i);
        add_move(set, part, move.token, move.to);
        i = move.next;
    }
    for (; state != NONE && find_move(set, state, token)->to == whole; state = state_at(set, state)->shorter)
        find_move(set, state, token)->to = part;
    return state_at(set, whole)->shorter = part;
}

static void extend(Substrings *set, PathToken token)
{
    guint state = set->last;
    set->last = add_state(set, state_at(set, state)->longest + 1, 0);
    for (; state != NONE && !find_move(set, state, token); state = state_at(set, state)->shorter)
        add_move(set, state, token, set->last);
    if (state == NONE)
        return;
    guint next = find_move(set, state, token)->to;
    if (state_at(set, next)->longest > state_at(set, state)->longest + 1)
        next = split(set, next, state, token);
    state_at(set, set->last)->shorter = next;
}

Substrings *substrings_new(void)
{
    Substrings *set = g_new(Substrings, 1);
    *set = (Substrings){g_array_new(false, false, sizeof(SuffixState)), g_array_new(false, false, sizeof(SuffixEdge)),
                        g_hash_table_new(hash_key, NULL), 0};
    add_state(set, 0, NONE);
    return set;
}

void substrings_free(Substrings *set)
{
    g_array_unref(set->states);
    g_array_unref(set->moves);
    g_hash_table_unref(set->index);
    g_free(set);
}

void substrings_add(Substrings *set, const GArray *tokens)
{
    for (guint i = 0; i < tokens->len; i++)
        extend(set, g_array_index(tokens, PathToken, i));
    extend(set, SEPARATOR);
}

guint *substrings_match(const Substrings *set, const GArray *tokens)
{
    guint *lengths = g_new(guint, tokens->len);
    for (guint i = 0, state = 0, length = 0; i < tokens->len; i++) {
        const PathToken token = g_array_index(tokens, PathToken, i);
        while (state && !find_move(set, state, token)) {
            state = state_at(set, state)->shorter;
            length = state_at(set, state)->longest;
        }
        const SuffixEdge *move = find_move(set, state, token);
        state = move ? move->to : 0;
        lengths[i] = length += move != NULL;
    }
    return lengths;
}
