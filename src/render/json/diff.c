#include "render/json/diff.h"

#include "render/json/events.h"
#include "render/words.h"

static const char *const side_names[2] = {"first", "second"}, *const only_keys[2] = {"only_first", "only_second"};

static Json *json_pair(const double *pair)
{
    Json *array = json_object_new_array();
    json_object_array_add(array, json_object_new_double(pair[0]));
    json_object_array_add(array, json_object_new_double(pair[1]));
    return array;
}

static Json *json_novelty(const Novelty *novelty)
{
    Json *object = json_object_new_object(), *paths = json_object_new_array();
    for (guint i = 0; i < novelty->path_spectra->len; i++)
        json_object_array_add(
            paths, json_take_text(path_id(&((const PathSpectrum *)novelty->path_spectra->pdata[i])->counted->path)));
    json_set(object, "side", json_text(side_names[novelty->side]));
    json_set(object, "count", json_object_new_double(novelty->count));
    json_set(object, "paths", paths);
    json_set(object, "also", json_events(novelty->also));
    return json_with_events(object, novelty->events);
}

static Json *json_changes_in_brief(const Diff *diff, const Finding *finding)
{
    Json *changes = json_object_new_array();
    for (guint i = 0; finding->has_changes && i < finding->contrast->changes->len; i++) {
        const Change *change = &g_array_index(finding->contrast->changes, Change, i);
        Json *object = json_object_new_object();
        json_set(object, "path", json_take_text(path_id(&change->path_spectra[1]->counted->path)));
        json_set(object, "text", json_take_text(change_text(diff, change)));
        json_object_array_add(changes, object);
    }
    return changes;
}

static Json *json_finding(const Diff *diff, const Finding *finding, bool for_page)
{
    int side = 0;
    const PathEvent event = finding_event(finding, &side);
    const Decision *cause = choice_at(event).decision;
    Json *object =
        json_with_place(json_object_new_object(), finding->contrast->functions[side], event_place(event), for_page);
    if (for_page) {
        json_set(object, "side", json_text(side_names[side]));
        json_set(object, "link", json_take_text(profiled_link(finding->contrast->functions[1])));
    }
    Json *novelties = json_object_new_array(), *followers = json_object_new_array();
    for (guint i = 0; i < finding->novelties->len; i++)
        json_object_array_add(novelties, json_novelty(finding->novelties->pdata[i]));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < finding->consequences->len; i++) {
        const Function *function = ((const Finding *)finding->consequences->pdata[i])->contrast->functions[1]->function;
        if (g_hash_table_add(seen, (void *)function))
            json_object_array_add(followers, json_text(function->name));
    }
    json_set(object, "cause", cause ? json_text(cause->text) : NULL);
    json_set(object, "edited", json_object_new_boolean(finding->contrast->is_edited));
    json_set(object, "size", json_object_new_double(finding->size));
    json_set(object, "only", novelties);
    json_set(object, "changed", json_changes_in_brief(diff, finding));
    json_set(object, "consequences", followers);
    return object;
}

static Json *json_decisions_alone(const Function *function, const GPtrArray *decisions)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < decisions->len; i++) {
        const Decision *decision = decisions->pdata[i];
        Json *object = json_object_new_object();
        json_set_line(object, function, decision->at);
        json_set(object, "text", json_text(decision->text));
        json_object_array_add(array, object);
    }
    return array;
}

static Json *json_unmatched(const Comparison *comparison)
{
    Json *object = json_object_new_object(), *edited = json_object_new_array();
    for (int side = 0; side < 2; side++) {
        Json *strangers = json_object_new_array();
        for (guint i = 0; i < comparison->strangers[side]->len; i++)
            json_object_array_add(
                strangers,
                json_name_and_place(((const FunctionProfile *)comparison->strangers[side]->pdata[i])->function));
        json_set(object, only_keys[side], strangers);
    }
    for (guint i = 0; i < comparison->contrasts->len; i++) {
        const Contrast *contrast = comparison->contrasts->pdata[i];
        if (!contrast->is_edited)
            continue;
        Json *function = json_name_and_place(contrast->functions[1]->function);
        for (int side = 0; side < 2; side++)
            json_set(function, only_keys[side],
                     json_decisions_alone(contrast->functions[side]->function, contrast->unmatched[side]));
        json_object_array_add(edited, function);
    }
    json_set(object, "edited", edited);
    return object;
}

Json *json_diff_overview(const Diff *diff, guint most, bool for_page)
{
    const Comparison *comparison = diff->comparison;
    Json *overview = json_object_new_object(), *findings = json_object_new_array();
    for (guint i = 0; i < MIN(most, comparison->findings->len); i++)
        json_object_array_add(findings, json_finding(diff, comparison->findings->pdata[i], for_page));
    for (int side = 0; side < 2; side++)
        json_set(overview, side_names[side], json_text(diff->names[side]));
    json_set(overview, "summary", json_take_text(diff_summary(diff)));
    json_set_number(overview, "noise", comparison->noise);
    json_set_number(overview, "finding_count", comparison->findings->len);
    json_set(overview, "findings", findings);
    json_set(overview, "unmatched", json_unmatched(comparison));
    return overview;
}

static Json *json_only(const Contrast *contrast, int side)
{
    Json *paths = json_object_new_array();
    for (guint i = 0; i < contrast->novelties->len; i++) {
        const Novelty *novelty = contrast->novelties->pdata[i];
        g_autoptr(GArray) choices = events_choices((const PathEvent *)novelty->events->data, novelty->events->len);
        for (guint j = 0; novelty->side == side && j < novelty->path_spectra->len; j++) {
            Json *path = json_counted_path(((const PathSpectrum *)novelty->path_spectra->pdata[j])->counted);
            json_set(path, "finding", json_choices(contrast->functions[side]->function, choices));
            json_object_array_add(paths, path);
        }
    }
    return paths;
}

static Json *json_contrast(const Diff *diff, const Contrast *contrast)
{
    static const char *const causes[] = {[BY_COUNT] = "count", [BY_COST] = "cost", [BY_COUNT_AND_COST] = "both"};
    Json *object = json_name_and_place(contrast->functions[1]->function), *changed = json_object_new_array();
    for (int side = 0; side < 2; side++)
        json_set(object, only_keys[side], json_only(contrast, side));
    for (guint i = 0; i < contrast->changes->len; i++) {
        const Change *change = &g_array_index(contrast->changes, Change, i);
        Json *path = json_counted_path(change->path_spectra[1]->counted);
        json_set(path, "counts", json_pair(change->counts));
        json_set(path, "weights", json_pair(change->weights));
        if (diff->by != BY_WORK)
            json_set(path, "because", json_text(causes[change->cause]));
        json_object_array_add(changed, path);
    }
    json_set(object, "changed", changed);
    return object;
}

static Json *json_stranger(const FunctionProfile *profiled, int side)
{
    Json *object = json_name_and_place(profiled->function), *paths = json_object_new_array();
    for (guint i = 0; i < profiled->paths->len; i++)
        json_object_array_add(paths, json_counted_path(&g_array_index(profiled->paths, CountedPath, i)));
    json_set(object, only_keys[side], paths);
    json_set(object, only_keys[!side], json_object_new_array());
    json_set(object, "changed", json_object_new_array());
    return object;
}

void diff_write_json(FILE *stream, const Diff *diff)
{
    json_open_with_array(stream, json_diff_overview(diff, G_MAXUINT, false), "functions");
    guint written = 0;
    for (guint i = 0; i < diff->comparison->contrasts->len; i++) {
        const Contrast *contrast = diff->comparison->contrasts->pdata[i];
        if (contrast->novelties->len || contrast->changes->len)
            json_write_element(stream, written++, json_contrast(diff, contrast));
    }
    for (int side = 0; side < 2; side++) {
        for (guint i = 0; i < diff->comparison->strangers[side]->len; i++)
            json_write_element(stream, written++, json_stranger(diff->comparison->strangers[side]->pdata[i], side));
    }
    fputs("]}\n", stream);
}
