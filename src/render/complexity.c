#include "render/complexity.h"

#include "render/json.h"
#include "render/table.h"

static char *possible_text(const Complexity *complexity)
{
    mpz_t count;
    mpz_init(count);
    mpz_sub_ui(count, complexity->paths, complexity->impossible);
    char *text = grouped_big(count);
    mpz_clear(count);
    return text;
}

void complexity_print(const Page *page, const GArray *complexities, guint most)
{
    const Complexity *all = (const Complexity *)complexities->data;
    g_autofree char *functions = counted(complexities->len, "function");
    g_autofree char *median = grouped_big(all[complexities->len / 2].paths);
    fprintf(page->stream, "%s%s%s; the median number of paths is %s.\n", page->strong, functions, page->plain, median);
    bool has_verdicts = false;
    for (guint i = 0; i < complexities->len; i++)
        has_verdicts |= all[i].impossible != 0;
    Table *table =
        table_new((const char *const[]){">possible", ">impossible", ">paths", ">McCabe", "function", "place", NULL} +
                  (has_verdicts ? 0 : 2));
    for (guint i = 0; i < MIN(complexities->len, most); i++) {
        char *cells[] = {has_verdicts ? possible_text(&all[i]) : NULL,
                         has_verdicts ? grouped(all[i].impossible) : NULL,
                         grouped_big(all[i].paths),
                         grouped(all[i].mccabe),
                         function_title(all[i].function),
                         place_text(all[i].function->at)};
        table_add(table, cells + (has_verdicts ? 0 : 2));
    }
    table_finish(page, table, NULL);
    print_rest(page, complexities->len, most, "--all");
}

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
