/* perf.data. Every module's code is that of the small program FIXTURE. */
#include "../harness.h"
#include "analysis/branches/module_counts.h"
#include "analysis/inspection/approaches.h"
#include "binary/binary.h"
#include "capture/perf/file.h"

/* A file with a build id, a compressed pipe, and BTS. Their addresses are those of one build of FIXTURE. */
void make_seeds(void)
{
    add_seed_file(SEEDS "/file.perf");
    add_seed_file(SEEDS "/packed-pipe.perf");
    add_seed_file(SEEDS "/bts.perf");
}

static MachineCode *read_fixture(const char *path G_GNUC_UNUSED, const char *build_id G_GNUC_UNUSED, GError **error)
{
    return binary_read(FIXTURE, "", error);
}

static bool read_into(const uint8_t *data, size_t size, CodeModules *modules, RecordSink sink)
{
    FILE *file = fmemopen((void *)data, size, "rb");
    if (!file)
        return false;
    RecordTotals totals;
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
    const bool is_read = perf_file_read(file, "input", modules, sink, &totals, warnings, NULL);
    fclose(file);
    return is_read;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(CodeModules) modules = code_modules_new(read_fixture);
    g_autoptr(RangeCounter) tally = range_counter_new(modules);
    if (!read_into(data, size, modules, range_counter_sink(tally)))
        return 0;
    g_array_unref(module_counts_of(tally, true));
    g_array_unref(run_tree_hottest(&tally->runs, modules, 3));

    SuspectLine suspect = {.pattern = "words.c", .line = data[size - 1]};
    g_autoptr(Inspection) inspection = inspection_new(modules, &suspect, 4, 4);
    read_into(data, size, modules, inspection_sink(inspection));
    g_auto(Approaches) approaches G_GNUC_UNUSED = approaches_of(inspection, 3);
    return 0;
}
