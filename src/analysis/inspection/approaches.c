#include "analysis/inspection/approaches.h"

enum { NARROWEST_BEAM = 32, WIDEST_BEAM = 1024, PASSES_FOR_A_RARE_LINE = 4 };

/* PathPieces, newest first. */
typedef struct {
    GPtrArray *pieces;
    double likelihood;
} Chain;

static double share_of(const PathPiece *piece)
{
    return (double)piece->weight / (double)piece->end->weight;
}

static void chain_clear(void *chain)
{
    g_ptr_array_unref(((Chain *)chain)->pieces);
}

static GArray *chains_new(void)
{
    GArray *chains = g_array_new(false, false, sizeof(Chain));
    g_array_set_clear_func(chains, chain_clear);
    return chains;
}

static int likeliest_first(const void *left, const void *right)
{
    return COMPARE(((const Chain *)right)->likelihood, ((const Chain *)left)->likelihood);
}

static int heaviest_first(const void *left, const void *right)
{
    return COMPARE((*(PathPiece *const *)right)->weight, (*(PathPiece *const *)left)->weight);
}

static const Trigger *head_of(const Inspection *inspection, const GPtrArray *pieces)
{
    return pieces->len ? ((const PathPiece *)pieces->pdata[pieces->len - 1])->head : inspection->triggers->pdata[0];
}

static void extend(const Inspection *inspection, const Chain *chain, guint width, GArray *longer)
{
    const Trigger *head = head_of(inspection, chain->pieces);
    if (!head || !head->pieces->len)
        g_array_append_vals(longer, &(Chain){g_ptr_array_ref(chain->pieces), chain->likelihood}, 1);
    for (guint i = 0; head && i < MIN(head->pieces->len, width); i++) {
        const Chain next = {g_ptr_array_copy(chain->pieces, NULL, NULL),
                            chain->likelihood * share_of(head->pieces->pdata[i])};
        g_ptr_array_add(next.pieces, head->pieces->pdata[i]);
        g_array_append_val(longer, next);
    }
}

/* A beam search. */
static GArray *likeliest_chains(const Inspection *inspection, guint levels, guint width)
{
    for (guint i = 0; i < inspection->triggers->len; i++)
        g_ptr_array_sort(((Trigger *)inspection->triggers->pdata[i])->pieces, heaviest_first);
    GArray *chains = g_array_append_vals(chains_new(), &(Chain){g_ptr_array_new(), 1}, 1);
    for (guint level = 0; level < levels; level++) {
        g_autoptr(GArray) shorter = chains;
        chains = chains_new();
        for (guint i = 0; i < shorter->len; i++)
            extend(inspection, &g_array_index(shorter, Chain, i), width, chains);
        g_array_sort(chains, likeliest_first);
        g_array_set_size(chains, MIN(chains->len, width));
    }
    return chains;
}

static GPtrArray *latest_pieces(const Inspection *inspection, guint levels)
{
    GPtrArray *pieces = g_ptr_array_new();
    for (const Trigger *head = NULL; pieces->len < levels && (head = head_of(inspection, pieces)) && head->latest;)
        g_ptr_array_add(pieces, (void *)head->latest);
    return pieces;
}

static void add_fuzzy(GArray *fuzzy, const GPtrArray *pieces, bool is_latest)
{
    g_autoptr(GPtrArray) ranges = g_ptr_array_new();
    double likelihood = 1;
    for (guint i = pieces->len; i--;) {
        const PathPiece *piece = pieces->pdata[i];
        g_ptr_array_extend(ranges, piece->ranges, NULL, NULL);
        likelihood *= share_of(piece);
    }
    if (ranges->len)
        g_array_append_vals(fuzzy,
                            &(FuzzyPath){moves_of((const FallThroughRange *const *)ranges->pdata, ranges->len, false),
                                         ranges->len - 1, likelihood, is_latest},
                            1);
}

/* Hardware may leave stale records in a sample, so that stops at a range that cannot have run. */
static GArray *last_branches(Inspection *inspection, const BranchStack *stack, guint *branches)
{
    g_autoptr(GPtrArray) ranges = g_ptr_array_new();
    for (uint32_t i = stack->count; i-- && ranges->len <= inspection->depth;) {
        FallThroughRange *range = range_table_find(&inspection->ranges, stack_range(stack, i));
        g_ptr_array_insert(ranges, 0, range);
        if (range->is_rejected && stack->kind == STACK_SAMPLE)
            break;
    }
    *branches = MAX(ranges->len, 1) - 1;
    return moves_of((const FallThroughRange *const *)ranges->pdata, ranges->len, ranges->len > 1);
}

/* By file and line: the weight of the passes that had it, at the most. */
static PairTable weigh_lines(const Inspection *inspection)
{
    PairTable weights = {0}, last_seen = {0};
    for (guint id = 1; id < inspection->range_weights->len; id++) {
        g_autoptr(GArray) moves =
            moves_of((const FallThroughRange *const *)&inspection->ranges.ranges->pdata[id], 1, false);
        for (guint i = 0; i < moves->len; i++) {
            const Position at = g_array_index(moves, Move, i).at;
            uint64_t *seen_in = pair_table_at(&last_seen, (uintptr_t)at.file, at.line);
            *pair_table_at(&weights, (uintptr_t)at.file, at.line) +=
                *seen_in == id ? 0 : g_array_index(inspection->range_weights, RangeWeight, id).weight;
            *seen_in = id;
        }
    }
    pair_table_clear(&last_seen);
    return weights;
}

static int rarest_first(const void *left, const void *right)
{
    return COMPARE(((const RareLine *)left)->share, ((const RareLine *)right)->share);
}

static void find_rare_lines(const Inspection *inspection, const GArray *moves, GArray *rare)
{
    g_auto(PairTable) weights = weigh_lines(inspection);
    g_auto(PairTable) listed = {0};
    const uint64_t passes = inspection->hits;
    for (guint i = moves->len; i--;) {
        const Move *move = &g_array_index(moves, Move, i);
        const uint64_t weight = MAX(*pair_table_at(&weights, (uintptr_t)move->at.file, move->at.line), 1);
        if (move->at.line && !(*pair_table_at(&listed, (uintptr_t)move->at.file, move->at.line))++ &&
            weight <= passes / PASSES_FOR_A_RARE_LINE)
            g_array_append_vals(rare, &(RareLine){*move, (double)weight / (double)passes}, 1);
    }
    g_array_sort(rare, rarest_first);
}

static void fuzzy_path_clear(void *path)
{
    g_array_unref(((FuzzyPath *)path)->moves);
}

static void add_likeliest(Approaches *approaches, const GPtrArray *latest, guint levels, guint most)
{
    g_autoptr(GArray) chains =
        likeliest_chains(approaches->inspection, levels, CLAMP(most, NARROWEST_BEAM, WIDEST_BEAM));
    for (guint i = 0; i < chains->len && approaches->fuzzy->len < most; i++) {
        const GPtrArray *pieces = g_array_index(chains, Chain, i).pieces;
        if (pieces->len &&
            (pieces->len != latest->len || memcmp(pieces->pdata, latest->pdata, pieces->len * sizeof(void *)) != 0))
            add_fuzzy(approaches->fuzzy, pieces, false);
    }
}

Approaches approaches_of(Inspection *inspection, guint most_fuzzy)
{
    const bool is_at_line = inspection->last_hit.records->len;
    const BranchStack *stack = is_at_line ? &inspection->last_hit.stack : &inspection->death.stack;
    Approaches approaches = {.inspection = inspection,
                             .is_at_line = is_at_line,
                             .is_sampled = is_at_line && stack->kind == STACK_SAMPLE,
                             .fuzzy = g_array_new(false, false, sizeof(FuzzyPath)),
                             .rare = g_array_new(false, false, sizeof(RareLine))};
    g_array_set_clear_func(approaches.fuzzy, fuzzy_path_clear);
    if (inspection->death.records->len)
        approaches.death = last_branches(inspection, &inspection->death.stack, &approaches.branches);
    approaches.concrete = last_branches(inspection, stack, &approaches.branches);
    if (!stack->count)
        return approaches;

    const guint levels = approaches.is_sampled ? 2 * inspection->levels : inspection->levels;
    g_autoptr(GPtrArray) latest =
        approaches.is_sampled ? latest_pieces(inspection, levels) : inspection_pieces_of(inspection, stack);
    add_fuzzy(approaches.fuzzy, latest, true);
    if (is_at_line)
        add_likeliest(&approaches, latest, levels, most_fuzzy);
    if (is_at_line && !approaches.is_sampled)
        find_rare_lines(inspection, g_array_index(approaches.fuzzy, FuzzyPath, 0).moves, approaches.rare);
    return approaches;
}

void approaches_clear(Approaches *approaches)
{
    g_clear_pointer(&approaches->concrete, g_array_unref);
    g_clear_pointer(&approaches->death, g_array_unref);
    g_clear_pointer(&approaches->fuzzy, g_array_unref);
    g_clear_pointer(&approaches->rare, g_array_unref);
}
