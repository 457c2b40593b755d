#include "analysis/spectra/stories.h"

#include "model/call_table.h"

#include <math.h>

/* A cause must account for this much of what it explains. */
static const double least_explained = 0.5;

static void story_free(void *data)
{
    Story *story = data;
    g_ptr_array_unref(story->novelties);
    g_ptr_array_unref(story->consequences);
    g_free(story);
}

static Story *add_story(GPtrArray *all, const Contrast *contrast)
{
    Story *story = g_new(Story, 1);
    *story = (Story){.contrast = contrast, .novelties = g_ptr_array_new(), .consequences = g_ptr_array_new()};
    g_ptr_array_add(all, story);
    return story;
}

/* The start of paths that only one side reached, if that is all there is to tell; or NO_NODE. */
static NodeId start_of(const Story *story, int *side)
{
    const Novelty *novelty = story->novelties->len == 1 ? story->novelties->pdata[0] : NULL;
    const PathEvent *event = novelty && novelty->events->len == 1 ? (const PathEvent *)novelty->events->data : NULL;
    *side = novelty ? novelty->side : 0;
    return event && !event->stops && step_is_start(event_step(*event)->kind) ? event->node : NO_NODE;
}

/* Paths that both sides ran have gained or lost what the new ones took, so they go with the largest of those. */
static void add_stories(GPtrArray *all, const Contrast *contrast, const Criteria *criteria)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    Story *largest = NULL;
    for (guint i = 0; i < contrast->novelties->len; i++) {
        Novelty *novelty = contrast->novelties->pdata[i];
        void *place = GUINT_TO_POINTER(novelty->place);
        if (!g_hash_table_contains(by_place, place))
            g_hash_table_insert(by_place, place, add_story(all, contrast));
        Story *story = g_hash_table_lookup(by_place, place);
        g_ptr_array_add(story->novelties, novelty);
        story->own_size += criteria_size(criteria, novelty->side, novelty->weight);
        story->growth += novelty->side ? novelty->weight : -novelty->weight;
        largest = !largest || story->own_size > largest->own_size ? story : largest;
    }
    double changed = 0, growth = 0;
    for (guint i = 0; i < contrast->changes->len; i++) {
        const Change *change = &g_array_index(contrast->changes, Change, i);
        changed += change->size;
        growth += change->weights[1] - change->weights[0];
    }
    if (!contrast->changes->len)
        return;
    int side = 0;
    const bool is_shared = largest && start_of(largest, &side) == NO_NODE &&
                           largest->own_size >= least_explained * least_explained * changed;
    Story *story = is_shared ? largest : add_story(all, contrast);
    story->has_changes = true;
    story->own_size += changed;
    story->growth += growth;
}

/* How many more times a story's paths reach a start on the second side than on the first. */
typedef struct {
    Story *story;
    double more;
} Lead;

typedef struct {
    CallTable *calls[2];
    GHashTable *contrasts;  /* By each side's function's key. */
    GHashTable *leads;      /* By lead_key: an array of Leads. */
    GHashTable *stopped[2]; /* By Contrast: a Story with a path that this side did not finish. */
} Tracer;

/* Entries are the same for both sides. Other nodes need not be, and only matter to the side that reached them. */
static void *lead_key(const Contrast *contrast, int side, NodeId start)
{
    return start ? (void *)&contrast->subjects[side]->function->steps[start] : (void *)contrast;
}

static void add_lead(const Tracer *tracer, void *key, Story *story, double more)
{
    if (!g_hash_table_contains(tracer->leads, key))
        g_hash_table_insert(tracer->leads, key, g_array_new(false, false, sizeof(Lead)));
    GArray *leads = g_hash_table_lookup(tracer->leads, key);
    if (!leads->len || g_array_index(leads, Lead, leads->len - 1).story != story)
        g_array_append_vals(leads, &(Lead){story, 0}, 1);
    g_array_index(leads, Lead, leads->len - 1).more += more;
}

static void follow_trail(const Tracer *tracer, Story *story, int side, const Trail *trail, double count)
{
    const Path *path = &trail->counted->path;
    const double more = side ? count : -count;
    const Step *last = &path->function->steps[path->last];
    if (last->kind == STEP_LOOP_END || last->kind == STEP_CUT_END)
        add_lead(tracer, lead_key(story->contrast, side, last->next), story, more);
    g_autoptr(GPtrArray) callees = call_table_callees(tracer->calls[side], path->function, path->edges);
    for (guint i = 0; i < callees->len; i++) {
        const Contrast *callee = g_hash_table_lookup(tracer->contrasts, &((const Function *)callees->pdata[i])->key);
        if (callee)
            add_lead(tracer, lead_key(callee, side, 0), story, more);
    }
}

static void follow_story(const Tracer *tracer, Story *story)
{
    for (guint i = 0; i < story->novelties->len; i++) {
        const Novelty *novelty = story->novelties->pdata[i];
        if (novelty_stops(novelty))
            g_hash_table_insert(tracer->stopped[novelty->side], (void *)story->contrast, story);
        for (guint j = 0; j < novelty->trails->len; j++)
            follow_trail(tracer, story, novelty->side, novelty->trails->pdata[j],
                         ((const Trail *)novelty->trails->pdata[j])->count);
    }
    for (guint i = 0; story->has_changes && i < story->contrast->changes->len; i++) {
        const Change *change = &g_array_index(story->contrast->changes, Change, i);
        for (int side = 0; side < 2; side++)
            follow_trail(tracer, story, side, change->trails[side], change->counts[side]);
    }
}

static Story *root_of(Story *story)
{
    while (story->cause)
        story = story->cause;
    return story;
}

static double relative_change(const double *pair)
{
    return (pair[1] - pair[0]) / fmax(fmax(pair[0], pair[1]), 1);
}

/* A path that stopped in a call has its cause where the callee stopped. */
static Story *cause_of_stop(const Tracer *tracer, Story *story)
{
    int side = 0;
    const PathEvent event = story_event(story, &side);
    const Function *callee = event.stops ? call_table_callee(tracer->calls[side], event.function, event.node) : NULL;
    Story *cause =
        callee ? g_hash_table_lookup(tracer->stopped[side], g_hash_table_lookup(tracer->contrasts, &callee->key))
               : NULL;
    return cause && root_of(cause) != story ? cause : NULL;
}

/* What does more only since it is called more, and code that one side alone reached, have their cause elsewhere. */
static void find_cause(const Tracer *tracer, Story *story)
{
    const Contrast *contrast = story->contrast;
    int side = 0;
    const NodeId start = start_of(story, &side);
    const double calls = relative_change(contrast->calls), weights = relative_change(contrast->weights);
    story->cause = cause_of_stop(tracer, story);
    if (story->cause)
        return;
    if (start == NO_NODE &&
        (story->novelties->len || calls * weights <= 0 || fabs(calls) < least_explained * fabs(weights)))
        return;
    const bool is_new = start != NO_NODE;
    const double more = contrast->calls[1] - contrast->calls[0], sign = (is_new ? side : more > 0) ? 1 : -1;
    const GArray *leads = g_hash_table_lookup(tracer->leads, lead_key(contrast, side, is_new ? start : 0));
    double most = is_new ? 0 : least_explained * fabs(more);
    Story *cause = NULL;
    for (guint i = 0; leads && i < leads->len; i++) {
        const Lead lead = g_array_index(leads, Lead, i);
        if (sign * lead.more > most && root_of(lead.story) != story) {
            cause = lead.story;
            most = sign * lead.more;
        }
    }
    story->cause = cause;
}

GPtrArray *stories_new(const GPtrArray *contrasts, const Criteria *criteria)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(story_free);
    g_autoptr(CallTable) first = call_table_new(), second = call_table_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) leads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) first_stops = g_hash_table_new(NULL, NULL), second_stops = g_hash_table_new(NULL, NULL);
    const Tracer tracer = {{first, second}, by_key, leads, {first_stops, second_stops}};
    for (guint i = 0; i < contrasts->len; i++) {
        Contrast *contrast = contrasts->pdata[i];
        add_stories(all, contrast, criteria);
        for (int side = 0; side < 2; side++) {
            call_table_add(tracer.calls[side], contrast->subjects[side]->unit);
            g_hash_table_insert(by_key, (void *)&contrast->subjects[side]->function->key, contrast);
        }
    }
    for (guint i = 0; i < all->len; i++)
        follow_story(&tracer, all->pdata[i]);
    for (guint i = 0; i < all->len; i++)
        find_cause(&tracer, all->pdata[i]);
    return all;
}

static int largest_first(const void *left, const void *right)
{
    return COMPARE(fabs((*(Story *const *)right)->size), fabs((*(Story *const *)left)->size));
}

static int novel_first(const void *left, const void *right)
{
    return COMPARE(!(*(Story *const *)left)->novelties->len, !(*(Story *const *)right)->novelties->len);
}

static int heaviest_first(const void *left, const void *right)
{
    return COMPARE((*(Novelty *const *)right)->weight, (*(Novelty *const *)left)->weight);
}

GPtrArray *stories_in_order(const GPtrArray *all, bool by_growth)
{
    GPtrArray *roots = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Story *story = all->pdata[i], *root = root_of(story);
        const double size = by_growth ? story->growth : story->own_size;
        root->size += size;
        story->size += story == root ? 0 : size;
        g_ptr_array_add(story == root ? roots : root->consequences, story);
        g_ptr_array_sort(story->novelties, heaviest_first);
    }
    for (guint i = 0; i < roots->len; i++)
        g_ptr_array_sort(((Story *)roots->pdata[i])->consequences, largest_first);
    g_ptr_array_sort(roots, largest_first);
    if (!by_growth)
        g_ptr_array_sort(roots, novel_first);
    return roots;
}

/* The second side's events say more than the first's, unless they come after the first has stopped. */
static int telling_power(const Novelty *novelty)
{
    return novelty->is_beyond_reach && !novelty_stops(novelty) ? 0 : 1 + novelty->side;
}

PathEvent story_event(const Story *story, int *side)
{
    const Novelty *novelty = NULL;
    for (guint i = 0; i < story->novelties->len; i++)
        if (!novelty || telling_power(story->novelties->pdata[i]) > telling_power(novelty))
            novelty = story->novelties->pdata[i];
    *side = novelty ? novelty->side : 1;
    if (novelty)
        return g_array_index(novelty->events, PathEvent, novelty->cause);
    const Contrast *contrast = story->contrast;
    return contrast->shift.event.function ? contrast->shift.event
                                          : (PathEvent){contrast->subjects[1]->function, 0, NO_EDGE, false, 0};
}
