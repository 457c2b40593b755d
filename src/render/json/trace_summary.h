/* `footpath trace --summary`, as JSON. */
#pragma once

#include "render/text/trace_summary.h"

void trace_summary_write_json(FILE *stream, const TraceSummary *summary);
