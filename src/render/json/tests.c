#include "render/json/tests.h"

#include "analysis/spectra/outcomes.h"
#include "render/test_words.h"

static Json *json_test(const Test *test)
{
    const Run *run = test_run(test), *parent = test->parent ? test_run(test->parent) : NULL;
    Json *object = json_object_new_object();
    json_set(object, "label", json_text(run->label));
    json_set(object, "runner",
             run->runner && run->runner != RUNNER_SUITE ? json_text(runner_names[run->runner]) : NULL);
    json_set(object, "command", json_text(run->command));
    json_set(object, "parent", parent && *parent->label ? json_text(parent->label) : NULL);
    json_set(object, "passed", json_object_new_boolean(!run_has_failed(run)));
    return object;
}

static Json *json_reasons(const GArray *reasons)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < reasons->len; i++) {
        const Reason *reason = &g_array_index(reasons, Reason, i);
        Json *object = json_object_new_object();
        json_set(object, "cause", json_text(cause_names[reason->cause]));
        json_set(object, "file", reason->file ? json_text(reason->file) : NULL);
        json_set(object, "line", reason->line ? json_object_new_uint64(reason->line) : NULL);
        json_set(object, "text", json_take_text(reason_text(reason)));
        json_set_number(object, "tests", reason->tests);
        json_object_array_add(array, object);
    }
    return array;
}

Json *json_test_choice(const TestChoice *choice, const GArray *reasons)
{
    Json *result = json_object_new_object(), *tests = json_object_new_array(), *filters = json_object_new_object();
    for (guint i = 0; i < choice->set->tests->len; i++)
        if (choice->is_chosen[i] && *test_run(choice->set->tests->pdata[i])->label)
            json_object_array_add(tests, json_test(choice->set->tests->pdata[i]));
    for (Runner runner = 0; runner < RUNNER_COUNT; runner++) {
        if (!runner_has_filter(choice->set, runner))
            continue;
        g_autoptr(GPtrArray) arguments = filter_arguments(choice, runner);
        Json *array = json_object_new_array();
        for (guint i = 0; i < arguments->len; i++)
            json_object_array_add(array, json_text(arguments->pdata[i]));
        json_set(filters, runner_names[runner], array);
    }
    json_set(result, "tests", tests);
    json_set_number(result, "total", test_set_leaf_count(choice->set));
    json_set(result, "filters", filters);
    if (reasons)
        json_set(result, "reasons", json_reasons(reasons));
    return result;
}
