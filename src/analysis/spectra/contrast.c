#include "analysis/spectra/contrast.h"

#include <math.h>
#include <xxhash.h>

/* A change must be this much of the path's own weight, and of all the weight, and this many times the noise. */
static const double least_own_change = 0.1, least_own_absolute_change = 0.02, least_overall_change = 0.001;
static const double noise_margin = 2, least_shift = 0.005;

#define PLACE_OF_EDIT G_MAXUINT

typedef struct {
    const Trail *trail;
    Spelling spelling;
    bool is_new;      /* The other side has no path like it. */
    uint64_t *hashes; /* Of the runs of the length in hand, by where they start. */
} Word;

typedef struct {
    Contrast *contrast;
    const Criteria *criteria;
    Tokens *tokens;
    bool shares_loops;
    GArray *words[2];
} Comparer;

static void word_clear(void *word)
{
    spelling_clear(&((Word *)word)->spelling);
    g_free(((Word *)word)->hashes);
}

static GArray *words_of(const Comparer *comparer, int side)
{
    const Subject *subject = comparer->contrast->subjects[side];
    const Trail *trails = spectra_trails(comparer->criteria->sides[side], subject);
    GArray *words = g_array_new(false, false, sizeof(Word));
    g_array_set_clear_func(words, word_clear);
    for (guint i = 0; i < subject->paths->len; i++) {
        Word word = {&trails[i], tokens_spell(comparer->tokens, side, &trails[i].counted->path), true, NULL};
        word.hashes = g_new0(uint64_t, word.spelling.tokens->len);
        g_array_append_val(words, word);
        comparer->contrast->weights[side] += trails[i].weight;
        comparer->contrast->calls[side] += trails[i].counted->path.first ? 0 : trails[i].count;
    }
    return words;
}

double criteria_size(const Criteria *criteria, int side, double weight)
{
    return criteria->is_absolute ? weight : weight / fmax(criteria->sides[side]->weight, 1);
}

/* A path whose own weight is the same is not to blame for its share. */
static bool is_notable(Change *change, const Criteria *criteria)
{
    const double before = criteria_size(criteria, 0, change->weights[0]),
                 after = criteria_size(criteria, 1, change->weights[1]);
    const double all = fmax(criteria_size(criteria, 0, criteria->sides[0]->weight),
                            criteria_size(criteria, 1, criteria->sides[1]->weight));
    const double own = fabs(change->weights[1] - change->weights[0]);
    const double least = criteria->is_absolute ? least_own_absolute_change : least_own_change;
    change->size = fabs(after - before);
    return change->size > least * fmax(before, after) && change->size >= least_overall_change * all &&
           own > least * fmax(change->weights[0], change->weights[1]) &&
           (criteria->keeps_noise || own > noise_margin * fmax(change->spreads[0], change->spreads[1]));
}

static int largest_first(const void *left, const void *right)
{
    return COMPARE(((const Change *)right)->size, ((const Change *)left)->size);
}

static Change *change_for(GHashTable *by_tokens, GPtrArray *order, const Word *word)
{
    const GArray *tokens = word->spelling.tokens;
    g_autoptr(GBytes) key = g_bytes_new_static(tokens->data, tokens->len * sizeof(Token));
    if (!g_hash_table_contains(by_tokens, key)) {
        g_ptr_array_add(order, g_new0(Change, 1));
        g_hash_table_insert(by_tokens, g_bytes_ref(key), order->pdata[order->len - 1]);
    }
    return g_hash_table_lookup(by_tokens, key);
}

static void find_changes(const Comparer *comparer)
{
    g_autoptr(GHashTable) by_tokens =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < comparer->words[side]->len; i++) {
            const Word *word = &g_array_index(comparer->words[side], Word, i);
            Change *change = change_for(by_tokens, all, word);
            if (!change->trails[side] || change->trails[side]->weight < word->trail->weight)
                change->trails[side] = word->trail;
            change->counts[side] += word->trail->count;
            change->weights[side] += word->trail->weight;
            change->spreads[side] += word->trail->spread;
        }
    }
    for (int side = 0; side < 2; side++)
        for (guint i = 0; i < comparer->words[side]->len; i++)
            g_array_index(comparer->words[side], Word, i).is_new =
                !change_for(by_tokens, all, &g_array_index(comparer->words[side], Word, i))->trails[!side];
    for (guint i = 0; i < all->len; i++) {
        Change *change = all->pdata[i];
        if (change->trails[0] && change->trails[1] && is_notable(change, comparer->criteria))
            g_array_append_val(comparer->contrast->changes, *change);
    }
    g_array_sort(comparer->contrast->changes, largest_first);
}

/* Makes each hash cover `length` tokens. Returns how many runs of that length the word has. */
static guint lengthen(const Word *word, guint length)
{
    const GArray *tokens = word->spelling.tokens;
    const guint count = tokens->len + 1 - MIN(length, tokens->len + 1);
    for (guint i = 0; i < count; i++)
        word->hashes[i] =
            XXH3_64bits_withSeed(&g_array_index(tokens, Token, i + length - 1), sizeof(Token), word->hashes[i]);
    return count;
}

static Novelty *add_novelty(const Comparer *comparer, int side, const Event *events, guint length)
{
    Novelty *novelty = g_new(Novelty, 1);
    *novelty = (Novelty){.side = side,
                         .events = g_array_append_vals(g_array_new(false, false, sizeof(Event)), events, length),
                         .place = PLACE_OF_EDIT,
                         .trails = g_ptr_array_new()};
    for (guint i = length; i--;)
        novelty->cause = event_choice(events[i]).decision ? i : novelty->cause;
    g_ptr_array_add(comparer->contrast->novelties, novelty);
    return novelty;
}

static void add_word(Novelty *novelty, Word *word)
{
    g_ptr_array_add(novelty->trails, (void *)word->trail);
    novelty->count += word->trail->count;
    novelty->weight += word->trail->weight;
    word->is_new = false;
}

static void novelty_free(void *data)
{
    Novelty *novelty = data;
    g_array_unref(novelty->events);
    g_ptr_array_unref(novelty->trails);
    g_free(novelty);
}

/* A decision that the edit brought says more than a run with no decision in it. */
static bool is_telling(const Word *word, guint start, guint length)
{
    bool has_decision = false;
    for (guint i = start; i < start + length; i++)
        has_decision |= event_choice(g_array_index(word->spelling.events, Event, i)).decision != NULL;
    return has_decision || !word->spelling.stray.function;
}

/* Gives each new word to the Novelty of its first new run of this length. Returns whether a longer one is needed. */
static bool explain(const Comparer *comparer, int side, guint length)
{
    g_autoptr(GHashTable) made = g_hash_table_new(g_int64_hash, g_int64_equal),
                          found = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < comparer->words[!side]->len; i++) {
        const Word *word = &g_array_index(comparer->words[!side], Word, i);
        for (guint start = lengthen(word, length); start--;)
            g_hash_table_add(made, &word->hashes[start]);
    }
    bool any_left = false;
    for (guint i = 0; i < comparer->words[side]->len; i++) {
        Word *word = &g_array_index(comparer->words[side], Word, i);
        const guint count = word->is_new ? lengthen(word, length) : 0;
        guint start = 0;
        while (start < count && (g_hash_table_contains(made, &word->hashes[start]) || !is_telling(word, start, length)))
            start++;
        any_left |= start == count && count > 1;
        if (start == count)
            continue;
        Novelty *novelty = g_hash_table_lookup(found, &word->hashes[start]);
        if (!novelty) {
            novelty = add_novelty(comparer, side, &g_array_index(word->spelling.events, Event, start), length);
            const Token cause = g_array_index(word->spelling.tokens, Token, start + novelty->cause);
            novelty->place = comparer->shares_loops ? tokens_place(comparer->tokens, cause) : PLACE_OF_EDIT;
            g_hash_table_insert(found, &word->hashes[start], novelty);
        }
        add_word(novelty, word);
    }
    return any_left;
}

static void explain_by_edit(const Comparer *comparer, int side)
{
    g_autoptr(GHashTable) by_edge = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < comparer->words[side]->len; i++) {
        Word *word = &g_array_index(comparer->words[side], Word, i);
        void *edge = GUINT_TO_POINTER(word->spelling.stray.edge);
        if (!word->is_new || !word->spelling.stray.function)
            continue;
        if (!g_hash_table_contains(by_edge, edge))
            g_hash_table_insert(by_edge, edge, add_novelty(comparer, side, &word->spelling.stray, 1));
        add_word(g_hash_table_lookup(by_edge, edge), word);
    }
}

static void find_novelties(const Comparer *comparer, int side)
{
    for (int each = 0; each < 2; each++) {
        for (guint i = 0; i < comparer->words[each]->len; i++) {
            const Word *word = &g_array_index(comparer->words[each], Word, i);
            memset(word->hashes, 0, word->spelling.tokens->len * sizeof *word->hashes);
        }
    }
    for (guint length = 1; explain(comparer, side, length);)
        length++;
    explain_by_edit(comparer, side);
}

static void drop_noise(Contrast *contrast, const Criteria *criteria)
{
    for (guint i = contrast->novelties->len; i--;) {
        const Novelty *novelty = contrast->novelties->pdata[i];
        const Spectra *spectra = criteria->sides[novelty->side];
        g_autofree RunSet *runs = g_new0(RunSet, spectra->words);
        for (guint j = 0; j < novelty->trails->len; j++)
            run_set_join(runs, ((const Trail *)novelty->trails->pdata[j])->runs, spectra->words);
        if (!spectra_is_steady(spectra, runs)) {
            contrast->noise += novelty->trails->len;
            g_ptr_array_remove_index(contrast->novelties, i);
        }
    }
}

typedef struct {
    Event event;
    double counts[2];
} Usage;

static void count_usage(const Comparer *comparer, Usage *by_token, GHashTable *by_place)
{
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < comparer->words[side]->len; i++) {
            const Word *word = &g_array_index(comparer->words[side], Word, i);
            for (guint j = 0; j < word->spelling.tokens->len; j++) {
                const Token token = g_array_index(word->spelling.tokens, Token, j);
                void *place = GUINT_TO_POINTER(tokens_place(comparer->tokens, token));
                if (!g_hash_table_contains(by_place, place))
                    g_hash_table_insert(by_place, place, g_new0(Usage, 1));
                ((Usage *)g_hash_table_lookup(by_place, place))->counts[side] += word->trail->count;
                by_token[token].event = g_array_index(word->spelling.events, Event, j);
                by_token[token].counts[side] += word->trail->count;
            }
        }
    }
}

/* A rise counts for as many runs as it has moved. */
static void find_shift(const Comparer *comparer)
{
    g_autofree Usage *by_token = g_new0(Usage, tokens_count(comparer->tokens) + 1);
    g_autoptr(GHashTable) by_place = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    count_usage(comparer, by_token, by_place);
    double most = 0;
    for (Token token = 0; token < tokens_count(comparer->tokens); token++) {
        const Usage *own = &by_token[token],
                    *all = g_hash_table_lookup(by_place, GUINT_TO_POINTER(tokens_place(comparer->tokens, token)));
        if (!event_choice(own->event).decision || all->counts[0] == 0 || all->counts[1] == 0)
            continue;
        const Shift shift = {own->event, {own->counts[0] / all->counts[0], own->counts[1] / all->counts[1]}};
        const double rise = shift.shares[1] - shift.shares[0], moved = rise * fmax(all->counts[0], all->counts[1]);
        if (rise >= least_shift && moved > most) {
            comparer->contrast->shift = shift;
            most = moved;
        }
    }
}

Contrast *contrast_new(const Subject *first, const Subject *second, bool is_edited, const Criteria *criteria)
{
    g_autoptr(Tokens) tokens = tokens_new(first->function, second->function, is_edited);
    Contrast *contrast = g_new(Contrast, 1);
    *contrast = (Contrast){.subjects = {first, second},
                           .unmatched = {tokens_unmatched(tokens, 0), tokens_unmatched(tokens, 1)},
                           .is_edited = is_edited,
                           .novelties = g_ptr_array_new_with_free_func(novelty_free),
                           .changes = g_array_new(false, false, sizeof(Change))};
    Comparer comparer = {contrast, criteria, tokens, tokens_share_loops(tokens), {NULL, NULL}};
    g_autoptr(GArray) ours = comparer.words[0] = words_of(&comparer, 0),
                      theirs = comparer.words[1] = words_of(&comparer, 1);
    find_changes(&comparer);
    find_novelties(&comparer, 0);
    find_novelties(&comparer, 1);
    if (!criteria->keeps_noise)
        drop_noise(contrast, criteria);
    if (contrast->changes->len)
        find_shift(&comparer);
    return contrast;
}

void contrast_free(Contrast *contrast)
{
    g_ptr_array_unref(contrast->unmatched[0]);
    g_ptr_array_unref(contrast->unmatched[1]);
    g_ptr_array_unref(contrast->novelties);
    g_array_unref(contrast->changes);
    g_free(contrast);
}
