/* Chooses the part of each thread's trace that is asked for, and gives it to a writer. */
#pragma once

#include "analysis/trace/writer.h"
#include "model/map/function_set.h"

/* Members that are null or 0 leave nothing out. They apply in this order. */
typedef struct {
    const FunctionSet *within; /* Only their calls, and what happens during them. */
    uint32_t depth;            /* Only this many levels of calls, from the outermost that is left. */
    const FunctionSet *shown;  /* Only the steps of these. */
    uint32_t last;             /* Only this many steps of each thread. */
    bool counts_library_calls;
} ExcerptOptions;

typedef struct {
    ExcerptOptions options;
    const TraceWriter *writer;

    /* What the writer has been given. */
    guint thread_count; /* With `within`, a thread that has nothing to show is left out. */
    guint threads_with_gaps;
    uint32_t first_with_gap; /* A thread's number. */
    bool has_failed;
} Excerpt;

/* The caller sets `options` and `writer`, and zeroes the rest. The excerpt must outlive the result. */
TraceSink excerpt_sink(Excerpt *excerpt);
