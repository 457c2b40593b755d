#include "render/json/complexity.h"

#include "analysis/complexity/complexity.h"
#include "render/json/json.h"

void complexity_write_json(FILE *stream, const GArray *complexities, guint most)
{
    json_open_with_array(stream, json_object_new_object(), "functions");
    for (guint i = 0; i < MIN(complexities->len, most); i++) {
        const Complexity *complexity = &g_array_index(complexities, Complexity, i);
        Json *object = json_name_and_place(complexity->function);
        json_set(object, "potential_paths", json_take_text(decimal_of(complexity->paths)));
        json_set_number(object, "infeasible_paths", complexity->impossible);
        json_set_number(object, "mccabe", complexity->mccabe);
        json_write_element(stream, i, object);
    }
    fputs("]}\n", stream);
}
