/* A trace's steps, for people, as JSON and for Perfetto. The stream or page must outlive a writer. */
#pragma once

#include "analysis/trace/writer.h"
#include "render/json.h"
#include "render/text.h"

/* The kinds of event that text shows or folds by. */
enum { EVENTS_IN_TEXT = (EVENT_BIT(EVENT_KIND_COUNT) - 1) & ~EVENT_BIT(EVENT_STATEMENT) };

typedef enum {
    TEXT_FOLDED,
    TEXT_UNFOLDED,
    TEXT_UNDER_BACKTRACE, /* Folded, and without the heading and the outer frames that a backtrace has given. */
} TraceTextStyle;

TraceWriter trace_text_writer(const Page *page, TraceTextStyle style);

/* An object a line, for each step. */
TraceWriter trace_json_writer(FILE *stream, bool with_library_calls);

/* The same objects, of one thread, as the elements of an array whose brackets the caller writes. */
TraceWriter trace_json_array_writer(FILE *stream);

/* Chrome's trace-event JSON, in which a microsecond stands for a step. */
TraceWriter trace_perfetto_writer(FILE *stream, bool with_decisions, bool with_library_calls);

/* "the thread ended", "the process died" */
const char *trace_end_text(TraceEnd end);
