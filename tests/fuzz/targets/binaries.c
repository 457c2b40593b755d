/* The machine code, symbols, unwind tables and lines of a binary without probes. */
#include "../harness.h"
#include "analysis/branches/machine_map.h"
#include "binary/binary.h"

void make_seeds(void)
{
    add_seed_file(FIXTURE);
}

static void map_routine(const Routine *routine)
{
    g_autoptr(GArray) counts = counts_new();
    RoutineCounts *routine_counts = routine_counts_new(routine);
    routine_counts_arrive(routine_counts, routine->address);
    routine_counts_infer(routine_counts);
    routine_counts_settle(routine_counts);
    function_free(machine_function_of(routine_counts, counts));
    routine_counts_free(routine_counts);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(MachineCode) code = binary_read(scratch_write("binary", data, size), "", NULL);
    for (guint i = 0; code && i < code->routines->len; i++) {
        const Routine *routine = code->routines->pdata[i];
        if (routine->is_users)
            map_routine(routine);
    }
    return 0;
}
