#include "render/correlations.h"

#include <math.h>

enum { WIDEST_TEXT = 70, MOST_TENDENCIES = 4 };

/* Only certainty is 100%. */
static double percent(uint64_t part, uint64_t whole)
{
    return floor(1000 * (double)part / (double)whole) / 10;
}

static void print_decision(const Page *page, const char *role, const Decision *decision)
{
    g_autofree char *place = place_text(decision->at), *text = printable_within(decision->text, WIDEST_TEXT);
    fprintf(page->stream, "  %-8s %s%s%s  %s\n", role, page->accent, place, page->plain, text);
}

static void print_correlation(const Page *page, const Correlation *pair)
{
    g_autofree char *title = subject_title(pair->subject), *passes = counted(pair->passes, "time");
    fprintf(page->stream, "\n%s%s%s makes both %s%s\n", page->strong, title, page->plain, pair->is_estimate ? "~" : "",
            passes);
    print_decision(page, "earlier", pair->earlier);
    print_decision(page, "later", pair->later);
    for (guint i = 0; i < MIN(pair->tendencies->len, MOST_TENDENCIES); i++) {
        const Tendency *tendency = &g_array_index(pair->tendencies, Tendency, i);
        g_autofree char *earlier = outcome_text(tendency->earlier), *later = outcome_text(tendency->later),
                        *times = counted(tendency->out_of, "time");
        fprintf(page->stream, "    %s → %s, in %g%% of %s\n", earlier, later,
                percent(tendency->times, tendency->out_of), times);
    }
    fprintf(page->stream, "  %sA guess at the later is right %g%% of the time, and without the earlier %g%%.%s\n",
            page->faint, percent(pair->right, pair->passes), percent(pair->right_alone, pair->passes), page->plain);
}

void correlations_print(const Page *page, const GArray *correlations, guint most)
{
    g_autofree char *decisions = counted(correlations->len, "decision");
    fprintf(page->stream, "%sAn earlier decision on the same path all but settles %s.%s\n", page->strong,
            correlations->len ? decisions : "none", page->plain);
    for (guint i = 0; i < MIN(correlations->len, most); i++)
        print_correlation(page, &g_array_index(correlations, Correlation, i));
    print_rest(page, correlations->len, most, "--all");
}

static Json *json_decision(const Decision *decision)
{
    Json *object = json_object_new_object();
    json_set_decision(object, decision);
    return object;
}

static Json *json_correlation(const Correlation *pair)
{
    Json *object = json_object_new_object(), *tendencies = json_object_new_array();
    json_set(object, "function", json_text(pair->subject->function->name));
    json_set(object, "earlier", json_decision(pair->earlier));
    json_set(object, "later", json_decision(pair->later));
    json_set_number(object, "count", pair->passes);
    json_set_number(object, "predicted", pair->right);
    json_set_number(object, "predicted_alone", pair->right_alone);
    json_set(object, "estimated", json_object_new_boolean(pair->is_estimate));
    for (guint i = 0; i < pair->tendencies->len; i++) {
        const Tendency *tendency = &g_array_index(pair->tendencies, Tendency, i);
        Json *one = json_object_new_object();
        json_set(one, "earlier", json_text(tendency->earlier->value));
        json_set(one, "later", json_text(tendency->later->value));
        json_set_number(one, "count", tendency->times);
        json_set_number(one, "out_of", tendency->out_of);
        json_object_array_add(tendencies, one);
    }
    json_set(object, "outcomes", tendencies);
    return object;
}

Json *json_correlations(const GArray *correlations, guint most)
{
    Json *object = json_object_new_object(), *array = json_object_new_array();
    for (guint i = 0; i < MIN(correlations->len, most); i++)
        json_object_array_add(array, json_correlation(&g_array_index(correlations, Correlation, i)));
    json_set(object, "correlations", array);
    return object;
}
