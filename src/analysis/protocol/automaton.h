/* The deterministic automaton of a path expression. From every state but STATE_DEAD it can still accept. */
#pragma once

#include "analysis/protocol/expression.h"

enum { MOST_STATES = 10000 };

typedef uint16_t AutomatonState;

enum {
    STATE_DEAD,
    STATE_START,
    STATE_UNKNOWN, /* Stands for all the others at once. No symbol leads from it to STATE_DEAD. */
};

typedef struct {
    guint symbol_count;
    GArray *next;    /* Of AutomatonState, by state and then by symbol. */
    GArray *accepts; /* Of bool, by state. */
} Automaton;

/* Fails as soon as it needs more than MOST_STATES. */
Automaton *automaton_new(const Expression *expression, GError **error);
void automaton_free(Automaton *automaton);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Automaton, automaton_free)

static inline AutomatonState automaton_next(const Automaton *automaton, AutomatonState state, guint symbol)
{
    return g_array_index(automaton->next, AutomatonState, state * automaton->symbol_count + symbol);
}

static inline bool automaton_accepts(const Automaton *automaton, AutomatonState state)
{
    return g_array_index(automaton->accepts, bool, state);
}

/* Whether the same symbols, and the end, may come next in both. */
bool automaton_expects_alike(const Automaton *automaton, AutomatonState first, AutomatonState second);
