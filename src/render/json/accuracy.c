#include "render/json/accuracy.h"

#include "render/json/json.h"
#include "render/words.h"

#include <math.h>

static Json *with_agreement(Json *object, const Agreement *agreement)
{
    json_set(object, "accuracy", json_object_new_double(fraction_of(agreement->agreed, agreement->total)));
    json_set_number(object, "total", agreement->total);
    json_set_number(object, "reported", agreement->reported);
    json_set_number(object, "agreed", agreement->agreed);
    return object;
}

void accuracy_write_json(FILE *stream, const Accuracy *accuracy)
{
    json_open_with_array(stream, with_agreement(json_object_new_object(), &accuracy->sum), "functions");
    for (guint i = 0; i < accuracy->functions->len; i++) {
        const Agreement *one = &g_array_index(accuracy->functions, Agreement, i);
        json_write_element(stream, i, with_agreement(json_name_and_place(one->profiled->function), one));
    }
    fputs("]}\n", stream);
}
