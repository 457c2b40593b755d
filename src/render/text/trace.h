/* A trace's steps, for people. The stream or page must outlive a writer. */
#pragma once

#include "analysis/trace/writer.h"
#include "render/text/console.h"

/* The kinds of event that text shows or folds by. */
enum { EVENTS_IN_TEXT = (EVENT_BIT(EVENT_KIND_COUNT) - 1) & ~EVENT_BIT(EVENT_STATEMENT) };

typedef enum {
    TEXT_FOLDED,
    TEXT_UNFOLDED,
    TEXT_UNDER_BACKTRACE, /* Folded, and without the heading and the outer frames that a backtrace has given. */
} TraceTextStyle;

TraceWriter trace_text_writer(const Console *console, TraceTextStyle style);

/* "the thread ended", "the process died" */
const char *trace_end_text(TraceEnd end);
