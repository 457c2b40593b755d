#include "analysis/spectra/tokens.h"

#include <xxhash.h>

enum { MOST_CELLS = 1 << 24 };

#define UNMATCHED UINT32_MAX

/* A match point is a decision, by its index; or a node where paths start, by the number of decisions plus its own. */
typedef struct {
    uint32_t id;
    Position at;
    const void *text; /* Equal for those that may match. */
} MatchPoint;

typedef struct {
    uint64_t place;
    const void *detail;
} TokenIdentity;

struct Tokens {
    const Function *versions[2];
    bool is_edited;
    uint32_t *shared[2]; /* By match point: its id in the first version, if both have it. */
    GPtrArray *unmatched[2];
    GHashTable *by_meaning;
    GArray *places; /* By PathToken. */
};

static uint32_t count_match_points(const Function *function)
{
    return function->decision_count + function->graph->node_count;
}

static int in_source_order(const void *left, const void *right)
{
    const Position first = ((const MatchPoint *)left)->at, second = ((const MatchPoint *)right)->at;
    return first.line != second.line ? COMPARE(first.line, second.line) : COMPARE(first.column, second.column);
}

static GArray *decisions_of(const Function *function)
{
    GArray *match_points = g_array_new(false, false, sizeof(MatchPoint));
    for (uint32_t i = 0; i < function->decision_count; i++)
        g_array_append_vals(match_points, &(MatchPoint){i, function->decisions[i].at, function->decisions[i].text}, 1);
    g_array_sort(match_points, in_source_order);
    return match_points;
}

/* Loops have no text, so each goes by the decision that it leads to, if that has been matched. */
static GArray *starts_of(const Tokens *tokens, int side)
{
    static const char kinds[STEP_KIND_COUNT];
    const Function *function = tokens->versions[side];
    const Graph *graph = function->graph;
    GArray *match_points = g_array_new(false, false, sizeof(MatchPoint));
    for (NodeId node = 0; node < graph->node_count; node++) {
        const Step *step = &function->steps[node];
        NodeId next = node;
        while (step->kind == STEP_LOOP_START && graph_out_degree(graph, next) == 1)
            next = graph->edges[graph->first_edge[next]].to;
        const Step *branch = &function->steps[next];
        const uint32_t shared = step_has_decision(branch->kind) ? tokens->shared[side][branch->decision] : UNMATCHED;
        const void *text =
            shared == UNMATCHED ? (const void *)&kinds[step->kind] : &tokens->versions[0]->decisions[shared];
        if (step_is_start(step->kind))
            g_array_append_vals(match_points, &(MatchPoint){function->decision_count + node, step->at, text}, 1);
    }
    g_array_sort(match_points, in_source_order);
    return match_points;
}

static void match(const Tokens *tokens, const MatchPoint *first, const MatchPoint *second)
{
    tokens->shared[0][first->id] = tokens->shared[1][second->id] = first->id;
}

/* Their longest common subsequence. A rewrite too large for the table is left unmatched. */
static void align(const Tokens *tokens, const GArray *ours, const GArray *theirs)
{
    const MatchPoint *first = (const MatchPoint *)ours->data, *second = (const MatchPoint *)theirs->data;
    size_t rows = ours->len, columns = theirs->len;
    for (; rows && columns && first->text == second->text; rows--, columns--)
        match(tokens, first++, second++);
    for (; rows && columns && first[rows - 1].text == second[columns - 1].text; rows--, columns--)
        match(tokens, &first[rows - 1], &second[columns - 1]);
    if (!rows || !columns || rows * columns > MOST_CELLS)
        return;
    const size_t width = columns + 1;
    g_autofree uint16_t *longest = g_new0(uint16_t, (rows + 1) * width);
    for (size_t i = rows; i--;)
        for (size_t j = columns; j--;)
            longest[i * width + j] = first[i].text == second[j].text
                                         ? longest[(i + 1) * width + j + 1] + 1
                                         : MAX(longest[(i + 1) * width + j], longest[i * width + j + 1]);
    for (size_t i = 0, j = 0; i < rows && j < columns;) {
        if (first[i].text == second[j].text)
            match(tokens, &first[i++], &second[j++]);
        else if (longest[(i + 1) * width + j] >= longest[i * width + j + 1])
            i++;
        else
            j++;
    }
}

static guint count_unmatched(const Tokens *tokens, int side, const GArray *match_points, guint from)
{
    guint end = from;
    while (end < match_points->len &&
           tokens->shared[side][g_array_index(match_points, MatchPoint, end).id] == UNMATCHED)
        end++;
    return end - from;
}

/* Where as many decisions have gone as have come, between the same neighbours, each was reworded. */
static void match_reworded(const Tokens *tokens, const GArray *ours, const GArray *theirs)
{
    for (guint i = 0, j = 0; i < ours->len && j < theirs->len; i++, j++) {
        const guint gone = count_unmatched(tokens, 0, ours, i), come = count_unmatched(tokens, 1, theirs, j);
        for (guint k = 0; gone == come && k < gone; k++) {
            const MatchPoint *first = &g_array_index(ours, MatchPoint, i + k),
                             *second = &g_array_index(theirs, MatchPoint, j + k);
            if (tokens->versions[0]->decisions[first->id].outcomes->value ==
                tokens->versions[1]->decisions[second->id].outcomes->value)
                match(tokens, first, second);
        }
        i += gone;
        j += come;
    }
}

static guint hash_meaning(const void *meaning)
{
    return (guint)XXH3_64bits(meaning, sizeof(TokenIdentity));
}

static gboolean are_same_meaning(const void *left, const void *right)
{
    return !memcmp(left, right, sizeof(TokenIdentity));
}

Tokens *tokens_new(const Function *first, const Function *second, bool is_edited)
{
    Tokens *tokens = g_new(Tokens, 1);
    *tokens = (Tokens){{first, second},
                       is_edited,
                       {NULL, NULL},
                       {g_ptr_array_new(), g_ptr_array_new()},
                       g_hash_table_new_full(hash_meaning, are_same_meaning, g_free, NULL),
                       g_array_new(false, false, sizeof(guint))};
    for (int side = 0; side < 2; side++) {
        tokens->shared[side] = g_new(uint32_t, count_match_points(tokens->versions[side]));
        for (uint32_t id = 0; id < count_match_points(tokens->versions[side]); id++)
            tokens->shared[side][id] = is_edited ? UNMATCHED : id;
    }
    if (is_edited) {
        g_autoptr(GArray) ours = decisions_of(first), theirs = decisions_of(second);
        align(tokens, ours, theirs);
        for (int side = 0; side < 2; side++)
            for (uint32_t i = 0; i < tokens->versions[side]->decision_count; i++)
                if (tokens->shared[side][i] == UNMATCHED)
                    g_ptr_array_add(tokens->unmatched[side], &tokens->versions[side]->decisions[i]);
        match_reworded(tokens, ours, theirs);
        g_autoptr(GArray) our_starts = starts_of(tokens, 0), their_starts = starts_of(tokens, 1);
        align(tokens, our_starts, their_starts);
    }
    return tokens;
}

void tokens_free(Tokens *tokens)
{
    for (int side = 0; side < 2; side++) {
        g_free(tokens->shared[side]);
        g_ptr_array_unref(tokens->unmatched[side]);
    }
    g_hash_table_unref(tokens->by_meaning);
    g_array_unref(tokens->places);
    g_free(tokens);
}

/* What is no match point can only be told by its node, and so only in the same code. */
static TokenIdentity meaning_of(const Tokens *tokens, int side, PathEvent event)
{
    const uint32_t *shared = tokens->shared[side], *starts = shared + event.function->decision_count;
    const Step *step = event_step(event);
    const Choice choice = choice_at(event);
    if (choice.decision)
        return (TokenIdentity){shared[step->decision], choice.outcome->value};
    if (event.stops)
        return (TokenIdentity){tokens->is_edited ? UNMATCHED - 1 : starts[step->site], step->callee};
    if (event.edge != NO_EDGE)
        return (TokenIdentity){starts[event.node], GUINT_TO_POINTER(event.edge + 1)};
    if (step_is_start(step->kind))
        return (TokenIdentity){starts[event.node], NULL};
    return (TokenIdentity){step->kind == STEP_RETURN ? UNMATCHED - 2 : starts[step->next], tokens};
}

PathSpelling tokens_spell(Tokens *tokens, int side, const Path *path)
{
    g_autoptr(GArray) events = path_events(path);
    PathSpelling spelling = {.events = g_array_new(false, false, sizeof(PathEvent)),
                             .tokens = g_array_new(false, false, sizeof(PathToken))};
    for (guint i = 0; i < events->len; i++) {
        const TokenIdentity meaning = meaning_of(tokens, side, g_array_index(events, PathEvent, i));
        if (meaning.place == UNMATCHED && choice_at(g_array_index(events, PathEvent, i)).decision) {
            spelling.unmatched_event = g_array_index(events, PathEvent, i);
            spelling.ends_at_unmatched = i + 2 == events->len;
        }
        if (meaning.place == UNMATCHED) {
            spelling.ends_at_unmatched &= i + 1 < events->len;
            continue;
        }
        if (!g_hash_table_contains(tokens->by_meaning, &meaning)) {
            g_hash_table_insert(tokens->by_meaning, g_memdup2(&meaning, sizeof meaning),
                                GUINT_TO_POINTER(tokens->places->len));
            g_array_append_vals(tokens->places, &(guint){(guint)meaning.place}, 1);
        }
        g_array_append_vals(spelling.tokens,
                            &(PathToken){GPOINTER_TO_UINT(g_hash_table_lookup(tokens->by_meaning, &meaning))}, 1);
        g_array_append_val(spelling.events, g_array_index(events, PathEvent, i));
    }
    return spelling;
}

void spelling_clear(PathSpelling *spelling)
{
    g_array_unref(spelling->events);
    g_array_unref(spelling->tokens);
}

guint tokens_count(const Tokens *tokens)
{
    return tokens->places->len;
}

guint tokens_place(const Tokens *tokens, PathToken token)
{
    return g_array_index(tokens->places, guint, token);
}

bool tokens_share_loops(const Tokens *tokens)
{
    for (int side = 0; side < 2; side++) {
        const Function *function = tokens->versions[side];
        for (NodeId node = 0; node < function->graph->node_count; node++)
            if (step_is_start(function->steps[node].kind) &&
                tokens->shared[side][function->decision_count + node] == UNMATCHED)
                return false;
    }
    return true;
}

GPtrArray *tokens_unmatched(const Tokens *tokens, int side)
{
    return g_ptr_array_ref(tokens->unmatched[side]);
}
