/* One random test of cJSON: it parses a document, which may be damaged, does one thing with it, and prints it. */
#include "case.h"

#include <cJSON.h>
#include <string.h>

static const char *const keys[] = {"a", "A", "b", "key", "Key", ""};
static char text[1 << 16];
static size_t length;

static void put(const char *piece)
{
    length += (size_t)snprintf(text + length, sizeof text - length, "%s", piece);
}

static void put_string(void)
{
    static const char *const pieces[] = {"x",   "word ",   "\\n",     "\\t",     "\\\"",    "\\\\",
                                         "\\/", "\\b",     "\\f",     "\\r",     "\\u0041", "é",
                                         "/*",  "\\u001f", "\\u00e9", "\\u0800", "\\u20AC", "\\ud83d\\ude00"};
    put("\"");
    for (int i = below(4); i > 0; i--)
        put(ONE_OF(pieces));
    put("\"");
}

static void put_value(int depth)
{
    static const char *const words[] = {"null",
                                        "true",
                                        "false",
                                        "0",
                                        "-1",
                                        "42",
                                        "0.1",
                                        "1e3",
                                        "2E-2",
                                        "1e400",
                                        "-3e10",
                                        "2147483647",
                                        "1.0000000000000002"};
    static const char *const gaps[] = {"", "", "", " ", "\n\t"};
    const int kind = below(depth ? 4 : 2);
    put(ONE_OF(gaps));
    if (kind == 0)
        put(ONE_OF(words));
    if (kind == 1)
        put_string();
    if (kind < 2)
        return;
    put(kind == 2 ? "[" : "{");
    for (int left = below(4); left > 0; left--) {
        if (kind == 3) {
            put("\"");
            put(ONE_OF(keys));
            put("\":");
        }
        put_value(depth - 1);
        put(left > 1 ? "," : ONE_OF(gaps));
    }
    put(kind == 2 ? "]" : "}");
}

static cJSON *some_document(void)
{
    length = 0;
    put_value(below(3) + 1);
    if (!below(8))
        text[below((int)length)] = ",]}\"\\ "[below(7)];
    const char *end = NULL;
    cJSON *document = cJSON_ParseWithOpts(text, &end, below(2));
    observe(end - text);
    return document;
}

static void observe_document(const cJSON *document)
{
    const int way = below(3);
    char *printed = way == 0   ? cJSON_Print(document)
                    : way == 1 ? cJSON_PrintUnformatted(document)
                               : cJSON_PrintBuffered(document, below(16), below(2));
    observe_bytes(printed, printed ? (long)strlen(printed) : 0);
    cJSON_free(printed);
}

static cJSON *some_item(void)
{
    const int kind = below(3);
    return kind == 0   ? cJSON_CreateNumber(below(100) / 4.0)
           : kind == 1 ? cJSON_CreateString(ONE_OF(keys))
                       : cJSON_CreateIntArray((const int[]){1, 2, 3}, below(4));
}

static void edit_array(cJSON *array)
{
    const int way = below(4), index = below(4);
    if (way == 0)
        observe(cJSON_AddItemToArray(array, some_item()));
    else if (way == 1)
        observe(cJSON_InsertItemInArray(array, index, some_item()));
    else if (way == 2)
        observe(cJSON_ReplaceItemInArray(array, index, some_item()));
    else
        cJSON_DeleteItemFromArray(array, index);
}

static void edit_object(cJSON *object)
{
    const int way = below(4);
    const char *key = ONE_OF(keys);
    if (way == 0)
        observe(cJSON_AddItemToObject(object, key, some_item()));
    else if (way == 1)
        observe(cJSON_ReplaceItemInObjectCaseSensitive(object, key, some_item()));
    else if (way == 2)
        observe_document(cJSON_GetObjectItem(object, key));
    else
        cJSON_DeleteItemFromObject(object, key);
}

static void test(void)
{
    cJSON *document = some_document();
    const int action = below(5);
    if (action == 0) {
        put(below(2) ? " // note\n" : "/* note */");
        put_value(1);
        cJSON_Minify(text);
        observe_bytes(text, (long)strlen(text));
    } else if (action == 1) {
        const cJSON *other = below(3) ? cJSON_Duplicate(document, below(4)) : some_document();
        observe(cJSON_Compare(document, other, below(2)));
    } else if (cJSON_IsArray(document) || cJSON_IsObject(document)) {
        for (int i = below(4); i > 0; i--)
            (cJSON_IsArray(document) ? edit_array : edit_object)(document);
        observe(cJSON_GetArraySize(document));
    }
    observe_document(document);
    cJSON_Delete(document);
}

int main(int argc, char **argv)
{
    return run_case(argc, argv, test);
}
