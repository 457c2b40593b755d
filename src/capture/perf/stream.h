/* Turns the kernel's records, from a file or from its rings, into stacks of branches. */
#pragma once

#include "capture/perf/events.h"
#include "capture/perf/queue.h"
#include "capture/perf/spaces.h"
#include "capture/perf/threads.h"

typedef struct {
    CodeModules *modules;
    RecordSink sink;
    RecordTotals *totals;
    PerfEvents events;
    PerfQueue queue;
    Spaces *spaces;
    ThreadStreams threads;
    GHashTable *build_ids; /* By path, for the mappings that do not carry their own. */
    GArray *scratch;
} PerfStream;

PerfStream *perf_stream_new(CodeModules *modules, RecordSink sink, RecordTotals *totals);
void perf_stream_free(PerfStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PerfStream, perf_stream_free)

void perf_stream_add(PerfStream *stream, const PerfRecord *record);

/* `killed` is as a Recorder takes it. */
void perf_stream_finish(PerfStream *stream, uint32_t killed);

/* For g_free; empty if it is all zeros. */
char *perf_build_id_text(const uint8_t *bytes, size_t size);
