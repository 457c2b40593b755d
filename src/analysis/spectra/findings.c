#include "analysis/spectra/findings.h"

#include "model/map/call_table.h"

#include <math.h>

/* A cause must account for this much of what it explains. */
static const double least_explained = 0.5;

static void finding_free(void *data)
{
    Finding *finding = data;
    g_ptr_array_unref(finding->novelties);
    g_ptr_array_unref(finding->consequences);
    g_free(finding);
}

static Finding *add_finding(GPtrArray *all, const Contrast *contrast)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.contrast = contrast, .novelties = g_ptr_array_new(), .consequences = g_ptr_array_new()};
    g_ptr_array_add(all, finding);
    return finding;
}

/* The start of paths that only one side reached, if that is all there is to tell; or NO_NODE. */
static NodeId start_of(const Finding *finding, int *side)
{
    const Novelty *novelty = finding->novelties->len == 1 ? finding->novelties->pdata[0] : NULL;
    const PathEvent *event = novelty && novelty->events->len == 1 ? (const PathEvent *)novelty->events->data : NULL;
    *side = novelty ? novelty->side : 0;
    return event && !event->stops && step_is_start(event_step(*event)->kind) ? event->node : NO_NODE;
}

/* Paths that both sides ran have gained or lost what the new ones took, so they go with the largest of those. */
static void add_findings(GPtrArray *all, const Contrast *contrast, const Criteria *criteria)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new(NULL, NULL);
    Finding *largest = NULL;
    for (guint i = 0; i < contrast->novelties->len; i++) {
        Novelty *novelty = contrast->novelties->pdata[i];
        void *place = GUINT_TO_POINTER(novelty->place);
        if (!g_hash_table_contains(by_place, place))
            g_hash_table_insert(by_place, place, add_finding(all, contrast));
        Finding *finding = g_hash_table_lookup(by_place, place);
        g_ptr_array_add(finding->novelties, novelty);
        finding->own_size += criteria_size(criteria, novelty->side, novelty->weight);
        finding->growth += novelty->side ? novelty->weight : -novelty->weight;
        largest = !largest || finding->own_size > largest->own_size ? finding : largest;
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
    Finding *finding = is_shared ? largest : add_finding(all, contrast);
    finding->has_changes = true;
    finding->own_size += changed;
    finding->growth += growth;
}

/* How many more times a finding's paths reach a start on the second side than on the first. */
typedef struct {
    Finding *finding;
    double more;
} FindingSeed;

typedef struct {
    CallTable *calls[2];
    GHashTable *contrasts;  /* By each side's function's key. */
    GHashTable *leads;      /* By lead_key: an array of FindingSeeds. */
    GHashTable *stopped[2]; /* By Contrast: a Finding with a path that this side did not finish. */
} FindingGrouper;

/* Entries are the same for both sides. Other nodes need not be, and only matter to the side that reached them. */
static void *lead_key(const Contrast *contrast, int side, NodeId start)
{
    return start ? (void *)&contrast->functions[side]->function->steps[start] : (void *)contrast;
}

static void add_lead(const FindingGrouper *tracer, void *key, Finding *finding, double more)
{
    if (!g_hash_table_contains(tracer->leads, key))
        g_hash_table_insert(tracer->leads, key, g_array_new(false, false, sizeof(FindingSeed)));
    GArray *leads = g_hash_table_lookup(tracer->leads, key);
    if (!leads->len || g_array_index(leads, FindingSeed, leads->len - 1).finding != finding)
        g_array_append_vals(leads, &(FindingSeed){finding, 0}, 1);
    g_array_index(leads, FindingSeed, leads->len - 1).more += more;
}

static void follow_spectrum(const FindingGrouper *tracer, Finding *finding, int side, const PathSpectrum *spectrum,
                            double count)
{
    const Path *path = &spectrum->counted->path;
    const double more = side ? count : -count;
    const Step *last = &path->function->steps[path->last];
    if (last->kind == STEP_LOOP_END || last->kind == STEP_CUT_END)
        add_lead(tracer, lead_key(finding->contrast, side, last->next), finding, more);
    g_autoptr(GPtrArray) callees = call_table_callees(tracer->calls[side], path->function, path->edges);
    for (guint i = 0; i < callees->len; i++) {
        const Contrast *callee = g_hash_table_lookup(tracer->contrasts, &((const Function *)callees->pdata[i])->key);
        if (callee)
            add_lead(tracer, lead_key(callee, side, 0), finding, more);
    }
}

static void follow_finding(const FindingGrouper *tracer, Finding *finding)
{
    for (guint i = 0; i < finding->novelties->len; i++) {
        const Novelty *novelty = finding->novelties->pdata[i];
        if (novelty_stops(novelty))
            g_hash_table_insert(tracer->stopped[novelty->side], (void *)finding->contrast, finding);
        for (guint j = 0; j < novelty->path_spectra->len; j++)
            follow_spectrum(tracer, finding, novelty->side, novelty->path_spectra->pdata[j],
                            ((const PathSpectrum *)novelty->path_spectra->pdata[j])->count);
    }
    for (guint i = 0; finding->has_changes && i < finding->contrast->changes->len; i++) {
        const Change *change = &g_array_index(finding->contrast->changes, Change, i);
        for (int side = 0; side < 2; side++)
            follow_spectrum(tracer, finding, side, change->path_spectra[side], change->counts[side]);
    }
}

static Finding *root_of(Finding *finding)
{
    while (finding->cause)
        finding = finding->cause;
    return finding;
}

static double relative_change(const double *pair)
{
    return (pair[1] - pair[0]) / fmax(fmax(pair[0], pair[1]), 1);
}

/* A path that stopped in a call has its cause where the callee stopped. */
static Finding *cause_of_stop(const FindingGrouper *tracer, Finding *finding)
{
    int side = 0;
    const PathEvent event = finding_event(finding, &side);
    const Function *callee = event.stops ? call_table_callee(tracer->calls[side], event.function, event.node) : NULL;
    Finding *cause =
        callee ? g_hash_table_lookup(tracer->stopped[side], g_hash_table_lookup(tracer->contrasts, &callee->key))
               : NULL;
    return cause && root_of(cause) != finding ? cause : NULL;
}

/* What does more only since it is called more, and code that one side alone reached, have their cause elsewhere. */
static void find_cause(const FindingGrouper *tracer, Finding *finding)
{
    const Contrast *contrast = finding->contrast;
    int side = 0;
    const NodeId start = start_of(finding, &side);
    const double calls = relative_change(contrast->calls), weights = relative_change(contrast->weights);
    finding->cause = cause_of_stop(tracer, finding);
    if (finding->cause)
        return;
    if (start == NO_NODE &&
        (finding->novelties->len || calls * weights <= 0 || fabs(calls) < least_explained * fabs(weights)))
        return;
    const bool is_new = start != NO_NODE;
    const double more = contrast->calls[1] - contrast->calls[0], sign = (is_new ? side : more > 0) ? 1 : -1;
    const GArray *leads = g_hash_table_lookup(tracer->leads, lead_key(contrast, side, is_new ? start : 0));
    double most = is_new ? 0 : least_explained * fabs(more);
    Finding *cause = NULL;
    for (guint i = 0; leads && i < leads->len; i++) {
        const FindingSeed lead = g_array_index(leads, FindingSeed, i);
        if (sign * lead.more > most && root_of(lead.finding) != finding) {
            cause = lead.finding;
            most = sign * lead.more;
        }
    }
    finding->cause = cause;
}

GPtrArray *findings_new(const GPtrArray *contrasts, const Criteria *criteria)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(finding_free);
    g_autoptr(CallTable) first = call_table_new(), second = call_table_new();
    g_autoptr(GHashTable) by_key = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) leads = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) first_stops = g_hash_table_new(NULL, NULL), second_stops = g_hash_table_new(NULL, NULL);
    const FindingGrouper tracer = {{first, second}, by_key, leads, {first_stops, second_stops}};
    for (guint i = 0; i < contrasts->len; i++) {
        Contrast *contrast = contrasts->pdata[i];
        add_findings(all, contrast, criteria);
        for (int side = 0; side < 2; side++) {
            call_table_add(tracer.calls[side], contrast->functions[side]->unit);
            g_hash_table_insert(by_key, (void *)&contrast->functions[side]->function->key, contrast);
        }
    }
    for (guint i = 0; i < all->len; i++)
        follow_finding(&tracer, all->pdata[i]);
    for (guint i = 0; i < all->len; i++)
        find_cause(&tracer, all->pdata[i]);
    return all;
}

static int largest_first(const void *left, const void *right)
{
    return COMPARE(fabs((*(Finding *const *)right)->size), fabs((*(Finding *const *)left)->size));
}

static int novel_first(const void *left, const void *right)
{
    return COMPARE(!(*(Finding *const *)left)->novelties->len, !(*(Finding *const *)right)->novelties->len);
}

static int heaviest_first(const void *left, const void *right)
{
    return COMPARE((*(Novelty *const *)right)->weight, (*(Novelty *const *)left)->weight);
}

GPtrArray *findings_in_order(const GPtrArray *all, bool by_growth)
{
    GPtrArray *roots = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Finding *finding = all->pdata[i], *root = root_of(finding);
        const double size = by_growth ? finding->growth : finding->own_size;
        root->size += size;
        finding->size += finding == root ? 0 : size;
        g_ptr_array_add(finding == root ? roots : root->consequences, finding);
        g_ptr_array_sort(finding->novelties, heaviest_first);
    }
    for (guint i = 0; i < roots->len; i++)
        g_ptr_array_sort(((Finding *)roots->pdata[i])->consequences, largest_first);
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

PathEvent finding_event(const Finding *finding, int *side)
{
    const Novelty *novelty = NULL;
    for (guint i = 0; i < finding->novelties->len; i++)
        if (!novelty || telling_power(finding->novelties->pdata[i]) > telling_power(novelty))
            novelty = finding->novelties->pdata[i];
    *side = novelty ? novelty->side : 1;
    if (novelty)
        return g_array_index(novelty->events, PathEvent, novelty->cause);
    const Contrast *contrast = finding->contrast;
    return contrast->shift.event.function ? contrast->shift.event
                                          : (PathEvent){contrast->functions[1]->function, 0, NO_EDGE, false, 0};
}
