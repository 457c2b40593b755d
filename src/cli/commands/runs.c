#include "cli/input/data.h"
#include "cli/input/remap.h"
#include "cli/input/selection.h"
#include "render/json/inventory.h"
#include "render/text/inventory.h"
#include "render/words.h"

enum { USUAL_LENGTH = 20 };

static bool list_runs(Invocation *invocation, GError **error)
{
    g_autoptr(Profile) profile = input_read(invocation, 0, error);
    if (!profile)
        return false;
    progress_end();
    if (invocation->json) {
        json_write_line(stdout, json_inventory(profile, length_asked(G_MAXUINT)));
        return true;
    }
    uint64_t starts = 0;
    g_autoptr(GPtrArray) builds = values_by_id(profile->builds);
    for (guint i = 0; i < builds->len; i++)
        starts += ((const Build *)builds->pdata[i])->starts;
    g_autofree char *name = printable(input_name(invocation, 0));
    g_autofree char *build_count = counted(builds->len, "build"), *start_count = counted(starts, "time");
    if (builds->len)
        printf("%s holds %s, started %s.\n", name, build_count, start_count);
    else
        printf("%s holds no %s.\n", name, g_hash_table_size(profile->runs) ? "builds" : "runs");
    inventory_print(&invocation->console, profile, length_asked(USUAL_LENGTH));
    return true;
}

const Command runs_command = {
    .name = "runs",
    .operands = "[DATA]",
    .summary = "What does the data hold? Builds, runs, labels and deaths",
    .details = "Runs without a label that ended alike share one line.\n\nExample:\n  footpath runs nightly\n",
    .most_operands = 1,
    .shared_options = {length_options, remap_options},
    .run = list_runs,
};
