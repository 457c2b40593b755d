#include "render/text/accuracy.h"

#include "render/text/table.h"
#include "render/words.h"

#include <math.h>

static char *share_text(uint64_t part, uint64_t whole)
{
    return g_strdup_printf("%.2f%%", floor(10000 * fraction_of(part, whole)) / 100);
}

void accuracy_print(const Console *console, const Accuracy *accuracy, const char *const *names, guint most)
{
    const Agreement sum = accuracy->sum;
    g_autofree char *truth = printable(names[0]), *other = printable(names[1]);
    g_autofree char *percent = share_text(sum.agreed, sum.total), *agreed = grouped(sum.agreed);
    g_autofree char *total = grouped(sum.total), *excess = grouped(sum.reported - MIN(sum.agreed, sum.reported));
    fprintf(console->stream, "%sAccuracy %s%s: %s has %s of the %s path counts in %s, and %s that are not there.\n",
            console->strong, percent, console->plain, other, agreed, total, truth, excess);
    Table *table = table_new((const char *const[]){">lacking", ">in excess", ">accuracy", "function", "place", NULL});
    for (guint i = 0; i < MIN(most, accuracy->functions->len); i++) {
        const Agreement *one = &g_array_index(accuracy->functions, Agreement, i);
        table_add(table, (char *[]){grouped(one->total - one->agreed), grouped(one->reported - one->agreed),
                                    share_text(one->agreed, one->total), profiled_title(one->profiled),
                                    place_text(one->profiled->function->at)});
    }
    table_finish(console, table, NULL);
    print_rest(console, accuracy->functions->len, most, "--all");
}
