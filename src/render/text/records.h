/* What `branches` and `inspect` say of their records as a whole. */
#pragma once

#include "model/machine/records.h"

/* "Emulated: 300 branch records", for g_free. */
char *record_source_text(const RecordTotals *totals);
