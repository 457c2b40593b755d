/* What `branches` and `inspect` say of their records as a whole. */
#pragma once

#include "model/machine/records.h"
#include "model/profile.h"
#include "render/json.h"

/* "Emulated: 300 branch records", for g_free. */
char *record_source_text(const RecordTotals *totals);

/* An object with the totals, and how the run ended unless that is null. */
Json *json_record_totals(const RecordTotals *totals, const Run *run);
