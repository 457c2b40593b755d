/* Takes paths of cJSON that `cover` suggests after its own tests. */
#include <cJSON.h>

#include <math.h>
#include <stdlib.h>

static void *allocate(size_t size)
{
    return malloc(size);
}

static void print_and_delete(cJSON *item)
{
    cJSON_free(cJSON_Print(item));
    cJSON_Delete(item);
}

int main(void)
{
    cJSON_Delete(cJSON_Parse("-."));
    cJSON_Delete(cJSON_Parse("\"a\\q\""));
    for (size_t length = 1; length < 8; length++)
        cJSON_Delete(cJSON_ParseWithLength("[1,      ", length));
    print_and_delete(cJSON_CreateRaw("1"));
    print_and_delete(cJSON_CreateNumber(HUGE_VAL));
    cJSON_InitHooks(&(cJSON_Hooks){allocate, NULL});
    print_and_delete(cJSON_CreateTrue());
}
