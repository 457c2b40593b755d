#include "render/text/records.h"

#include "render/words.h"

char *record_source_text(const RecordTotals *totals)
{
    static const char *const titles[] = {
        [SOURCE_LBR] = "LBR", [SOURCE_BTS] = "BTS", [SOURCE_EMULATE] = "Emulated", [SOURCE_FILE] = "Recorded by perf"};
    if (totals->source == SOURCE_TRAPS) {
        g_autofree char *hits = counted(totals->records, "hit");
        return g_strconcat("Traps: ", hits, NULL);
    }
    g_autofree char *records = counted(totals->records, "branch record"), *samples = counted(totals->samples, "sample"),
                    *period = grouped(totals->period);
    if (!totals->is_sampled)
        return g_strdup_printf("%s: %s", titles[totals->source], records);
    return g_strdup_printf("%s: %s in %s%s%s", titles[totals->source], records, samples,
                           totals->period ? ", at a period of " : "", totals->period ? period : "");
}
