#include "abi/files.h"
#include "cli/input/data.h"
#include "format/run_records.h"
#include "render/json/json.h"

static bool reset(Invocation *invocation, GError **error)
{
    const char *name = input_name(invocation, 0);
    unsigned in_use = 0;
    g_autofree char *maps = g_build_filename(name, MAPS_FOLDER, NULL);
    if (invocation->operand_count && !g_file_test(name, G_FILE_TEST_IS_REGULAR) &&
        !g_file_test(maps, G_FILE_TEST_EXISTS))
        say("%s %s", name, g_file_test(name, G_FILE_TEST_EXISTS) ? "holds no counts" : "does not exist");
    if (!data_reset(name, &in_use, error))
        return false;
    if (in_use)
        say("a program is still running on %s, and what it counts from now on is not kept\n"
            "To measure an interval, use footpath merge --subtract.",
            name);
    if (invocation->json) {
        Json *result = json_object_new_object();
        json_set(result, "emptied", json_text(name));
        json_write_line(stdout, result);
    }
    return true;
}

const Command reset_command = {
    .name = "reset",
    .operands = "[DATA]",
    .summary = "Empty the data",
    .details = "Only files that footpath wrote are removed.\n\nExample:\n  footpath reset\n",
    .most_operands = 1,
    .run = reset,
};
