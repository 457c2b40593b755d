/* What is known of branch records as a whole, as JSON. */
#pragma once

#include "model/machine/records.h"
#include "render/json/json.h"

/* An object with the totals, and how the run ended unless that is null. */
Json *json_record_totals(const RecordTotals *totals, const Run *run);
