/*
 * Procedures that call one another, with tokens on some of their edges. A run can be rebuilt from its tokens alone, one
 * token at a time, exactly when this is LL(1): at each branch, the tokens that can come first differ from edge to edge.
 */
#pragma once

#include "graph/graph.h"

typedef uint8_t Token;

/* On an edge it means no token. In a set it means that the procedure can return before any. */
#define NO_TOKEN 0
#define NO_PROCEDURE UINT32_MAX

enum { TOKEN_VALUES = 256 };

typedef struct {
    uint64_t words[TOKEN_VALUES / 64];
} TokenSet;

static inline bool token_set_has(const TokenSet *set, Token token)
{
    return set->words[token / 64] >> token % 64 & 1;
}

static inline void token_set_add(TokenSet *set, Token token)
{
    set->words[token / 64] |= UINT64_C(1) << token % 64;
}

/* Returns whether `set` has grown. */
bool token_set_join(TokenSet *set, const TokenSet *more);

typedef struct {
    Token token;
    bool is_optional;  /* The token is logged any number of times, and says where it is. */
    bool names_itself; /* The token says which of its node's edges this is. */
    uint32_t callee;   /* It is called after the token is logged. */
} Label;

/* Each procedure's nodes are in a row. The first is its entry, which has one edge, and the last is its exit. */
typedef struct {
    Graph *graph;
    Label *labels; /* By edge. */
    uint32_t procedure_count;
    NodeId *entries;  /* By procedure, and then the number of nodes. */
    uint32_t *owners; /* By node: its procedure. */
    Graph *readers;   /* From each node to the EdgeIds whose sets are made from its: those to it, and calls of it. */

    TokenSet *first;  /* By node: what can be logged first from there. */
    TokenSet *follow; /* By procedure: what its callers can log first when it has returned. */
} Grammar;

/* Takes the graph, and the labels, which are for g_free. The sets are empty until grammar_solve. */
Grammar *grammar_new(Graph *graph, Label *labels, const NodeId *entries, uint32_t procedure_count);
void grammar_free(Grammar *grammar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grammar, grammar_free)

/* Finds the sets for the labels as they are now. */
void grammar_solve(Grammar *grammar);

/* What can be logged first if `edge` is taken. */
TokenSet grammar_first(const Grammar *grammar, EdgeId edge);

/* The same, with what follows the procedure if it can return. */
TokenSet grammar_lookahead(const Grammar *grammar, EdgeId edge);

/* What can be logged first when the call on `edge` has returned. */
TokenSet grammar_after_call(const Grammar *grammar, EdgeId edge);

/* Two edges out of one node that `token` does not tell apart. */
typedef struct {
    EdgeId edges[2];
    Token token;
} Clash;

/* Appends a Clash for each edge out of `node` that clashes with an earlier one. */
void grammar_find_clashes(const Grammar *grammar, NodeId node, GArray *clashes);

/*
 * Whether the edge is a choice, an entry or a back edge from which neither a token nor a return can be reached. Nothing
 * would show that a run had taken it.
 */
bool grammar_edge_is_lost(const Grammar *grammar, EdgeId edge);

/* The verifier: whether a solved grammar has no clash and no lost edge. */
bool grammar_is_unambiguous(const Grammar *grammar);

/* The edge that a run takes out of `node` if `token` is the next that it logs; NO_EDGE if there is none. */
EdgeId grammar_choose(const Grammar *grammar, NodeId node, Token token);
