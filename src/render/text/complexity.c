#include "render/text/complexity.h"

#include "analysis/complexity/complexity.h"
#include "render/text/table.h"
#include "render/words.h"

static char *possible_text(const Complexity *complexity)
{
    mpz_t count;
    mpz_init(count);
    mpz_sub_ui(count, complexity->paths, complexity->impossible);
    char *text = grouped_big(count);
    mpz_clear(count);
    return text;
}

void complexity_print(const Console *console, const GArray *complexities, guint most)
{
    const Complexity *all = (const Complexity *)complexities->data;
    g_autofree char *functions = counted(complexities->len, "function");
    g_autofree char *median = grouped_big(all[complexities->len / 2].paths);
    fprintf(console->stream, "%s%s%s; the median number of paths is %s.\n", console->strong, functions, console->plain,
            median);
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
    table_finish(console, table, NULL);
    print_rest(console, complexities->len, most, "--all");
}
