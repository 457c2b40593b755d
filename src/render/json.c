#include "render/json.h"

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

Json *json_decisions(const Path *path)
{
    Json *array = json_object_new_array();
    if (!path->edges)
        return array;
    g_autoptr(GArray) choices = path_choices(path);
    for (guint i = 0; i < choices->len; i++) {
        const Choice choice = g_array_index(choices, Choice, i);
        Json *object = json_object_new_object();
        json_set_number(object, "line", choice.decision->at.line);
        json_set_number(object, "column", choice.decision->at.column);
        json_set(object, "text", json_text(choice.decision->text));
        json_set(object, "outcome", json_text(choice.outcome->value));
        if (*choice.outcome->label)
            json_set(object, "label", json_text(choice.outcome->label));
        if (choice.decision->at.file != path->function->at.file)
            json_set(object, "file", json_text(choice.decision->at.file));
        json_object_array_add(array, object);
    }
    return array;
}

Json *json_written(const char *path, GBytes *contents)
{
    Json *object = json_object_new_object();
    json_set(object, "file", json_text(path));
    json_set_number(object, "bytes", g_bytes_get_size(contents));
    return object;
}

static const char *serialised(Json *value)
{
    return json_object_to_json_string_ext(value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
}

void json_write(FILE *stream, Json *value)
{
    fputs(serialised(value), stream);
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
    const char *text = serialised(object);
    fwrite(text, strlen(text) - strlen("]}"), 1, stream);
    json_object_put(object);
}
