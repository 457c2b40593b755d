#include "render/json/json.h"

#include "render/words.h"

#include <inttypes.h>

Json *json_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

Json *json_take_text(char *text)
{
    g_autofree char *owned = text;
    return json_text(owned);
}

Json *json_id(uint64_t id)
{
    return json_take_text(g_strdup_printf("%016" PRIx64, id));
}

Json *json_time(uint64_t ns)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc((gint64)(ns / 1000000000));
    return json_take_text(g_date_time_format_iso8601(time));
}

void json_set(Json *object, const char *key, Json *value)
{
    json_object_object_add_ex(object, key, value, JSON_C_OBJECT_ADD_CONSTANT_KEY);
}

void json_set_number(Json *object, const char *key, uint64_t number)
{
    json_set(object, key, json_object_new_uint64(number));
}

void json_set_place(Json *object, Position at)
{
    json_set(object, "file", json_text(at.file));
    json_set_number(object, "line", at.line);
}

void json_set_line_as(Json *object, const char *line_key, const char *file_key, const Function *function, Position at)
{
    json_set_number(object, line_key, at.line);
    if (at.file != function->at.file)
        json_set(object, file_key, json_text(at.file));
}

void json_set_line(Json *object, const Function *function, Position at)
{
    json_set_line_as(object, "line", "file", function, at);
}

void json_set_decision(Json *object, const Decision *decision)
{
    json_set_place(object, decision->at);
    json_set_number(object, "column", decision->at.column);
    json_set(object, "text", json_text(decision->text));
}

void json_set_choice(Json *object, Choice choice)
{
    json_set_number(object, "column", choice.decision->at.column);
    json_set(object, "text", json_text(choice.decision->text));
    json_set(object, "outcome", json_text(choice.outcome->value));
    if (*choice.outcome->label)
        json_set(object, "label", json_text(choice.outcome->label));
}

Json *json_lines(const GArray *lines)
{
    Json *numbers = json_object_new_array();
    for (guint i = 0; i < lines->len; i++)
        json_object_array_add(numbers, json_object_new_uint64(g_array_index(lines, uint32_t, i)));
    return numbers;
}

Json *json_choices(const Function *function, const GArray *choices)
{
    Json *array = json_object_new_array();
    for (guint i = 0; i < choices->len; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        Json *object = json_object_new_object();
        json_set_line(object, function, choice.decision->at);
        json_set_choice(object, choice);
        json_object_array_add(array, object);
    }
    return array;
}

Json *json_decisions(const Path *path)
{
    g_autoptr(GArray) choices = path->edges ? path_choices(path) : NULL;
    return choices ? json_choices(path->function, choices) : json_object_new_array();
}

static const char *start_of(const Path *path)
{
    const StepKind kind = path->function->steps[path->first].kind;
    return kind == STEP_ENTRY ? "entry" : kind == STEP_LOOP_START ? "loop" : "cut";
}

static const char *end_of(const Path *path)
{
    const StepKind kind = path->function->steps[path->last].kind;
    if (path_is_unfinished(path))
        return "unfinished";
    return kind == STEP_RETURN ? "return" : kind == STEP_LOOP_END ? "loop" : "cut";
}

Json *json_path(const Path *path, uint64_t count)
{
    const Step *last = &path->function->steps[path->last];
    Json *object = json_object_new_object();
    json_set(object, "id", json_take_text(path_id(path)));
    json_set_number(object, "count", count);
    json_set_number(object, "cost", path->cost);
    json_set(object, "start", json_text(start_of(path)));
    json_set(object, "end", json_text(end_of(path)));
    json_set_line_as(object, "start_line", "start_file", path->function, path->function->steps[path->first].at);
    if (last->kind != STEP_RETURN)
        json_set_line_as(object, "end_line", "end_file", path->function, last->at);
    json_set(object, "decisions", json_decisions(path));
    return object;
}

const char *const json_metric_keys[METRIC_COUNT] = {"time_ns", "cache_misses", "mispredictions", "page_faults"};

Json *json_counted_path(const CountedPath *counted)
{
    Json *object = json_path(&counted->path, counted->count);
    if (counted->is_estimate)
        json_set(object, "estimated", json_object_new_boolean(true));
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (counted->costs[metric] || counted->measured >> metric & 1)
            json_set_number(object, json_metric_keys[metric], counted->costs[metric] / COST_SCALE);
    return object;
}

Json *json_name_and_place(const Function *function)
{
    Json *object = json_object_new_object();
    json_set(object, "name", json_text(function->name));
    json_set(object, "symbol", json_text(function->symbol));
    json_set_place(object, function->at);
    return object;
}

Json *json_potential_paths(const Function *function)
{
    mpz_t count;
    mpz_init(count);
    function_potential_paths(function, count);
    Json *text = json_take_text(decimal_of(count));
    mpz_clear(count);
    return text;
}

Json *json_written(const char *path, GBytes *contents)
{
    Json *object = json_object_new_object();
    json_set(object, "file", json_text(path));
    json_set_number(object, "bytes", g_bytes_get_size(contents));
    return object;
}

const char *json_serialised(Json *value)
{
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}

void json_write(FILE *stream, Json *value)
{
    fputs(json_serialised(value), stream);
    json_object_put(value);
}

void json_write_line(FILE *stream, Json *value)
{
    json_write(stream, value);
    fputc('\n', stream);
}

void json_open_with_array(FILE *stream, Json *object, const char *key)
{
    json_set(object, key, json_object_new_array());
    const char *text = json_serialised(object);
    fwrite(text, strlen(text) - strlen("]}"), 1, stream);
    json_object_put(object);
}

void json_write_element(FILE *stream, guint index, Json *value)
{
    fputs(index ? ",\n" : "\n", stream);
    json_write(stream, value);
}

Json *json_array_of(Json *const *values, size_t count)
{
    Json *array = json_object_new_array_ext((int)count);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, values[i]);
    return array;
}
