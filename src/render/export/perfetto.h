/* A trace for Perfetto, whose time axis counts steps. */
#pragma once

#include "analysis/trace/writer.h"

#include <stdio.h>

/* Chrome's trace-event JSON, in which a microsecond stands for a step. */
TraceWriter trace_perfetto_writer(FILE *stream, bool with_decisions, bool with_library_calls);
