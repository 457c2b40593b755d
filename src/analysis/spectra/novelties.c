/* For each path that only one side ran, the least that sets it apart. */
#include "analysis/spectra/comparer.h"
#include "analysis/spectra/substrings.h"

#define PLACE_OF_EDIT G_MAXUINT

typedef struct {
    const Comparer *comparer;
    int side;
    bool shares_loops;
    Substrings *made;      /* By the other side. */
    GHashTable *reached;   /* The places of its tokens. */
    GHashTable *by_tokens; /* This side's Novelties. */
} Explainer;

typedef struct {
    guint start, length;
} EventRun;

static bool is_decision(const PathSpelling *spelling, guint index)
{
    return choice_at(g_array_index(spelling->events, PathEvent, index)).decision;
}

/*
 * `known` is from substrings_match. A decision that an edit brought says more than a stretch with no decision in it,
 * or than the end that it leads to.
 */
static EventRun shortest_new(const PathSpelling *spelling, const guint *known)
{
    const guint count = spelling->tokens->len - (spelling->ends_at_unmatched && spelling->tokens->len);
    EventRun best = {0, 0};
    for (guint end = 0, since_decision = G_MAXINT; end < count; end++) {
        since_decision = is_decision(spelling, end) ? 0 : since_decision + 1;
        const guint length = 1 + MAX(known[end], spelling->unmatched_event.function ? since_decision : 0);
        if (length <= end + 1 && (!best.length || length < best.length))
            best = (EventRun){end + 1 - length, length};
    }
    return best;
}

static Novelty *add_novelty(const Explainer *explainer, const PathEvent *events, guint length)
{
    Novelty *novelty = g_new(Novelty, 1);
    *novelty = (Novelty){.side = explainer->side,
                         .events = g_array_append_vals(g_array_new(false, false, sizeof(PathEvent)), events, length),
                         .also = g_array_new(false, false, sizeof(PathEvent)),
                         .place = PLACE_OF_EDIT,
                         .path_spectra = g_ptr_array_new()};
    for (guint i = length; i--;)
        novelty->cause = choice_at(events[i]).decision ? i : novelty->cause;
    g_ptr_array_add(explainer->comparer->contrast->novelties, novelty);
    return novelty;
}

void novelty_free(Novelty *novelty)
{
    g_array_unref(novelty->events);
    g_array_unref(novelty->also);
    g_ptr_array_unref(novelty->path_spectra);
    g_free(novelty);
}

static guint place_at(const Explainer *explainer, const PathSpelling *spelling, guint index)
{
    return tokens_place(explainer->comparer->tokens, g_array_index(spelling->tokens, PathToken, index));
}

static bool was_reached(const Explainer *explainer, const PathSpelling *spelling, guint index)
{
    return g_hash_table_contains(explainer->reached, GUINT_TO_POINTER(place_at(explainer, spelling, index)));
}

static Novelty *novelty_of_event_run(const Explainer *explainer, const PathSpelling *spelling, EventRun event_run)
{
    g_autoptr(GBytes) key = g_bytes_new_static(&g_array_index(spelling->tokens, PathToken, event_run.start),
                                               event_run.length * sizeof(PathToken));
    Novelty *novelty = g_hash_table_lookup(explainer->by_tokens, key);
    if (novelty)
        return novelty;
    novelty = add_novelty(explainer, &g_array_index(spelling->events, PathEvent, event_run.start), event_run.length);
    if (explainer->shares_loops)
        novelty->place = place_at(explainer, spelling, event_run.start + novelty->cause);
    novelty->is_beyond_reach = event_run.start && !was_reached(explainer, spelling, event_run.start);
    g_hash_table_insert(explainer->by_tokens, g_bytes_ref(key), novelty);
    return novelty;
}

/* Its key is of another size than any stretch's. */
static Novelty *novelty_of_unmatched(const Explainer *explainer, const PathSpelling *spelling)
{
    uint8_t bytes[sizeof(EdgeId) + 1] = {0};
    memcpy(bytes, &spelling->unmatched_event.edge, sizeof(EdgeId));
    g_autoptr(GBytes) key = g_bytes_new(bytes, sizeof bytes);
    if (!g_hash_table_contains(explainer->by_tokens, key))
        g_hash_table_insert(explainer->by_tokens, g_bytes_ref(key),
                            add_novelty(explainer, &spelling->unmatched_event, 1));
    return g_hash_table_lookup(explainer->by_tokens, key);
}

static void explain(const Explainer *explainer, const SpelledPath *path, GHashTable *named)
{
    const PathSpelling *spelling = &path->spelling;
    g_autofree guint *known = substrings_match(explainer->made, spelling->tokens);
    const EventRun event_run = shortest_new(spelling, known);
    if (!event_run.length && !spelling->unmatched_event.function)
        return;
    Novelty *novelty = event_run.length ? novelty_of_event_run(explainer, spelling, event_run)
                                        : novelty_of_unmatched(explainer, spelling);
    g_ptr_array_add(novelty->path_spectra, (void *)path->spectrum);
    novelty->count += path->spectrum->count;
    novelty->weight += path->spectrum->weight;
    for (guint i = event_run.start + 1; event_run.length == 1 && i < spelling->tokens->len; i++)
        if (!known[i] && is_decision(spelling, i) && was_reached(explainer, spelling, i) &&
            g_hash_table_add(named, GUINT_TO_POINTER(g_array_index(spelling->tokens, PathToken, i))))
            g_array_append_val(novelty->also, g_array_index(spelling->events, PathEvent, i));
}

static bool has_new_path(const GArray *paths)
{
    for (guint i = 0; i < paths->len; i++)
        if (g_array_index(paths, SpelledPath, i).is_new)
            return true;
    return false;
}

static void explain_side(const Comparer *comparer, int side)
{
    const GArray *ours = comparer->paths[side], *theirs = comparer->paths[!side];
    if (!has_new_path(ours))
        return;
    g_autoptr(Substrings) made = substrings_new();
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL), named = g_hash_table_new(NULL, NULL),
                          by_tokens =
                              g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    const Explainer explainer = {comparer, side, tokens_share_loops(comparer->tokens), made, reached, by_tokens};
    for (guint i = 0; i < theirs->len; i++) {
        const PathSpelling *spelling = &g_array_index(theirs, SpelledPath, i).spelling;
        substrings_add(made, spelling->tokens);
        for (guint j = 0; j < spelling->tokens->len; j++)
            g_hash_table_add(reached, GUINT_TO_POINTER(place_at(&explainer, spelling, j)));
    }
    for (guint i = 0; i < ours->len; i++)
        if (g_array_index(ours, SpelledPath, i).is_new)
            explain(&explainer, &g_array_index(ours, SpelledPath, i), named);
}

static void drop_noise(Contrast *contrast, const Criteria *criteria)
{
    for (guint i = contrast->novelties->len; i--;) {
        const Novelty *novelty = contrast->novelties->pdata[i];
        const Spectra *spectra = criteria->sides[novelty->side];
        g_autofree RunSet *runs = g_new0(RunSet, spectra->words);
        for (guint j = 0; j < novelty->path_spectra->len; j++)
            run_set_join(runs, ((const PathSpectrum *)novelty->path_spectra->pdata[j])->runs, spectra->words);
        if (!spectra_is_steady(spectra, runs)) {
            contrast->noise += novelty->path_spectra->len;
            g_ptr_array_remove_index(contrast->novelties, i);
        }
    }
}

/* Where one side stopped, it is no news that only the other went on. */
static void blame_stops(const GPtrArray *novelties)
{
    const Novelty *stops[2] = {NULL, NULL};
    for (guint i = 0; i < novelties->len; i++)
        if (novelty_stops(novelties->pdata[i]))
            stops[((const Novelty *)novelties->pdata[i])->side] = novelties->pdata[i];
    for (guint i = 0; i < novelties->len; i++) {
        Novelty *novelty = novelties->pdata[i];
        if (novelty->is_beyond_reach && stops[!novelty->side])
            novelty->place = stops[!novelty->side]->place;
    }
}

bool novelty_stops(const Novelty *novelty)
{
    for (guint i = 0; i < novelty->path_spectra->len; i++)
        if (path_is_unfinished(&((const PathSpectrum *)novelty->path_spectra->pdata[i])->counted->path))
            return true;
    return false;
}

void find_novelties(const Comparer *comparer)
{
    explain_side(comparer, 0);
    explain_side(comparer, 1);
    if (!comparer->criteria->keeps_noise)
        drop_noise(comparer->contrast, comparer->criteria);
    blame_stops(comparer->contrast->novelties);
}
