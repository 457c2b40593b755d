#include "render/json/correlations.h"

#include "analysis/hot/correlations.h"

#include <math.h>

static Json *json_decision(const Decision *decision)
{
    Json *object = json_object_new_object();
    json_set_decision(object, decision);
    return object;
}

static Json *json_correlation(const Correlation *pair)
{
    Json *object = json_object_new_object(), *tendencies = json_object_new_array();
    json_set(object, "function", json_text(pair->profiled->function->name));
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
