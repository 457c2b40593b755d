#include "render/json/speculate.h"

#include "analysis/speculation/forecast.h"
#include "render/text/speculate.h"

static Json *json_access(const MemorySite *site)
{
    Json *object = json_object_new_object();
    json_set(object, "file", site->function ? json_text(site->function->at.file) : NULL);
    json_set_number(object, "line", site->line);
    return object;
}

static Json *json_conflict(const MemoryConflict *conflict)
{
    Json *object = json_object_new_object();
    json_set(object, "variable", json_text(conflict_variable(conflict)));
    json_set(object, "write", json_access(conflict->write));
    json_set(object, "read", json_access(conflict->read));
    json_set_number(object, "count", conflict->times);
    return object;
}

static Json *json_rule(const Rule *rule)
{
    Json *object = json_object_new_object();
    json_set(object, "fate", json_text(spawn_fate_names[rule->fate]));
    json_set(object, "condition", json_take_text(rule_condition(rule)));
    json_set(object, "support", json_object_new_double(rule->support));
    json_set(object, "confidence", json_object_new_double(rule->confidence));
    json_set(object, "accuracy", json_object_new_double(rule->accuracy));
    return object;
}

static Json *json_call(const Function *caller, const Function *callee, Position at, Prediction prediction)
{
    Json *object = json_object_new_object();
    json_set(object, "caller", json_text(caller->name));
    json_set(object, "callee", json_text(callee->name));
    json_set_place(object, at);
    json_set(object, "prediction", json_text(spawn_fate_names[prediction.fate]));
    json_set(object, "rule", prediction.rule ? json_rule(prediction.rule) : NULL);
    return object;
}

static Json *json_site(const SpawnSite *site)
{
    Json *object = json_call(site->call->function, site->callee, site_position(site->call), site->prediction);
    Json *features = json_object_new_array();
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++)
        if (site->features >> feature & 1)
            json_object_array_add(features, json_take_text(feature_name(feature)));
    json_set(object, "features", features);
    json_set_number(object, "spawns", site->spawns);
    json_set_number(object, "squashes", site->squashes);
    json_set_number(object, "cycles", site->cycles);
    json_set_number(object, "gain", (uint64_t)MAX(site->gain, 0));
    json_set(object, "conflict", site->conflict.times ? json_conflict(&site->conflict) : NULL);
    json_set(object, "unknown", site->unknown ? json_take_text(unknown_text(site->unknown)) : NULL);
    return object;
}

Json *json_speculation(const Speculation *speculation, guint most)
{
    Json *object = json_object_new_object(), *strategies = json_object_new_array(), *sites = json_object_new_array();
    json_set_number(object, "cycles", speculation->totals[STRATEGY_SQUASH_ALWAYS].cycles);
    json_set_number(object, "events", speculation->events);
    json_set_number(object, "threads", speculation->threads);
    json_set(object, "accuracy", json_object_new_double(speculation->accuracy));
    json_set(object, "balanced_accuracy", json_object_new_double(speculation->balanced_accuracy));
    for (Strategy strategy = 0; strategy < STRATEGY_COUNT; strategy++) {
        Json *one = json_object_new_object();
        json_set(one, "name", json_text(strategy_names[strategy]));
        json_set(one, "speedup", json_object_new_double(speculation_speedup(speculation, strategy)));
        json_set_number(one, "cycles", speculation->totals[strategy].cycles);
        json_set_number(one, "spawns", speculation->totals[strategy].spawns);
        json_set_number(one, "squashes", speculation->totals[strategy].squashes);
        json_object_array_add(strategies, one);
    }
    json_set(object, "strategies", strategies);
    for (guint i = 0; i < MIN(speculation->sites->len, most); i++)
        json_object_array_add(sites, json_site(speculation->sites->pdata[i]));
    json_set(object, "sites", sites);
    return object;
}

static Json *json_ranking(const GArray *ranking)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < ranking->len; i++) {
        Json *one = json_object_new_object();
        json_set(one, "name", json_take_text(feature_name(g_array_index(ranking, Relevance, i).feature)));
        json_set(one, "score", json_object_new_double(g_array_index(ranking, Relevance, i).score));
        json_object_array_add(array, one);
    }
    return array;
}

Json *json_training(const Training *training)
{
    Json *object = json_object_new_object(), *programs = json_object_new_array(), *rules = json_object_new_array();
    for (guint i = 0; i < training->programs->len; i++) {
        const TrainingProgram *program = &g_array_index(training->programs, TrainingProgram, i);
        Json *one = json_speculation(program->speculation, 0);
        json_object_object_del(one, "sites");
        json_set(one, "name", json_text(program->name));
        json_set(one, "features", json_ranking(program->ranking));
        json_object_array_add(programs, one);
    }
    for (guint i = 0; i < training->rules->len; i++)
        json_object_array_add(rules, json_rule(&g_array_index(training->rules, Rule, i)));
    json_set(object, "seconds", json_object_new_double(training->seconds));
    json_set(object, "programs", programs);
    json_set(object, "features", json_ranking(training->ranking));
    json_set(object, "rules", rules);
    return object;
}

Json *json_forecasts(const GArray *forecasts, guint most)
{
    Json *object = json_object_new_object(), *sites = json_object_new_array();
    for (guint i = 0; i < MIN(forecasts->len, most); i++) {
        const Forecast *one = &g_array_index(forecasts, Forecast, i);
        json_object_array_add(sites, json_call(one->caller, one->callee, one->at, one->prediction));
    }
    json_set(object, "sites", sites);
    return object;
}

Json *json_patterns(const GPtrArray *functions, guint most)
{
    Json *object = json_object_new_object(), *listed = json_object_new_array();
    for (guint i = 0; i < MIN(functions->len, most); i++) {
        const Function *function = ((const FunctionProfile *)functions->pdata[i])->function;
        Json *one = json_name_and_place(function), *names = json_object_new_array();
        for (Pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            if (function->patterns >> pattern & 1)
                json_object_array_add(names, json_text(pattern_names[pattern]));
        json_set(one, "patterns", names);
        json_object_array_add(listed, one);
    }
    json_set(object, "functions", listed);
    return object;
}
