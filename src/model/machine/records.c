#include "model/machine/records.h"

const char *const record_source_names[SOURCE_FILE + 1] = {"lbr", "bts", "emulate", "traps", "perf.data"};

bool record_totals_are_partial(const RecordTotals *totals)
{
    return totals->is_sampled || totals->lost || totals->throttles || totals->malformed || totals->unmapped ||
           totals->unfollowed || totals->still_running || totals->cut_short;
}
