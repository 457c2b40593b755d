/* A trace's steps, as JSON. */
#pragma once

#include "analysis/trace/writer.h"

#include <stdio.h>

/* An object a line, for each step. */
TraceWriter trace_json_writer(FILE *stream, bool with_library_calls);

/* The same objects, of one thread, as the elements of an array whose brackets the caller writes. */
TraceWriter trace_json_array_writer(FILE *stream);
