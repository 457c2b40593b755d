/* What all JSON output shares. Large results are written a piece at a time, so that memory stays small. */
#pragma once

#include "model/project/project.h"

#include <json-c/json_object.h>
#include <stdio.h>

typedef json_object Json;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Json, json_object_put)

/* Bytes that are not UTF-8 become U+FFFD. */
Json *json_text(const char *text);

/* Takes a string that g_free frees. */
Json *json_take_text(char *text);

/* Takes the values, of which any may be null. */
#define JSON_ARRAY(...) json_array_of((Json *[]){__VA_ARGS__}, sizeof((Json *[]){__VA_ARGS__}) / sizeof(Json *))
Json *json_array_of(Json *const *values, size_t count);

Json *json_id(uint64_t id);

/* ISO 8601, in UTC. */
Json *json_time(uint64_t ns);

/* The key is not copied. */
void json_set(Json *object, const char *key, Json *value);
void json_set_number(Json *object, const char *key, uint64_t number);

/* Sets `line`, and `file` if that is not the function's own. */
void json_set_line(Json *object, const Function *function, Position at);
void json_set_line_as(Json *object, const char *line_key, const char *file_key, const Function *function, Position at);

/* Sets `file` and `line`. */
void json_set_place(Json *object, Position at);

/* Sets those, `column` and `text`. */
void json_set_decision(Json *object, const Decision *decision);

/* Sets `column`, `text` and `outcome`, and `label` if it has one. */
void json_set_choice(Json *object, Choice choice);

Json *json_lines(const GArray *lines);
Json *json_choices(const Function *function, const GArray *choices);
Json *json_decisions(const Path *path);
Json *json_path(const Path *path, uint64_t count);

extern const char *const json_metric_keys[METRIC_COUNT];

/* The same, with whether its count is an estimate and what was measured on it. */
Json *json_counted_path(const CountedPath *counted);

Json *json_potential_paths(const Function *function);
Json *json_name_and_place(const Function *function);

/* The result of a command that writes a file. */
Json *json_written(const char *path, GBytes *contents);

/* The value owns the result. */
const char *json_serialised(Json *value);

/* These take the value. */
void json_write(FILE *stream, Json *value);
void json_write_line(FILE *stream, Json *value);

/* Writes an object's members and then `"key":[`. The caller writes the elements, and then "]}". */
void json_open_with_array(FILE *stream, Json *object, const char *key);

/* Takes such an element, and writes it on a line of its own. `index` is how many have come before. */
void json_write_element(FILE *stream, guint index, Json *value);
