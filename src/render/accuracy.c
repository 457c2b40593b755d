#include "render/accuracy.h"

#include "render/json.h"
#include "render/table.h"

#include <math.h>

static double share(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

static char *share_text(uint64_t part, uint64_t whole)
{
    return g_strdup_printf("%.2f%%", floor(10000 * share(part, whole)) / 100);
}

void accuracy_print(const Page *page, const Accuracy *accuracy, const char *const *names, guint most)
{
    const Agreement sum = accuracy->sum;
    g_autofree char *truth = printable(names[0]), *other = printable(names[1]);
    g_autofree char *percent = share_text(sum.agreed, sum.total), *agreed = grouped(sum.agreed);
    g_autofree char *total = grouped(sum.total), *excess = grouped(sum.reported - MIN(sum.agreed, sum.reported));
    fprintf(page->stream, "%sAccuracy %s%s: %s has %s of the %s path counts in %s, and %s that are not there.\n",
            page->strong, percent, page->plain, other, agreed, total, truth, excess);
    Table *table = table_new((const char *const[]){">lacking", ">in excess", ">accuracy", "function", "place", NULL});
    for (guint i = 0; i < MIN(most, accuracy->functions->len); i++) {
        const Agreement *one = &g_array_index(accuracy->functions, Agreement, i);
        table_add(table, (char *[]){grouped(one->total - one->agreed), grouped(one->reported - one->agreed),
                                    share_text(one->agreed, one->total), subject_title(one->subject),
                                    place_text(one->subject->function->at)});
    }
    table_finish(page, table, NULL);
    print_rest(page, accuracy->functions->len, most, "--all");
}

static Json *with_agreement(Json *object, const Agreement *agreement)
{
    json_set(object, "accuracy", json_object_new_double(share(agreement->agreed, agreement->total)));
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
        json_write_element(stream, i, with_agreement(json_name_and_place(one->subject->function), one));
    }
    fputs("]}\n", stream);
}
