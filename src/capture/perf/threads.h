/* The Branch Trace Store gives one branch at a time. This gathers each thread's into stacks. */
#pragma once

#include "model/machine/records.h"

typedef struct {
    const RecordSink *sink;
    GHashTable *by_id;
    uint64_t gaps; /* Raise it when records are lost: any thread may have lost some. */
} ThreadStreams;

ThreadStreams thread_streams_new(const RecordSink *sink);
void thread_streams_clear(ThreadStreams *streams);

void thread_streams_add(ThreadStreams *streams, uint32_t process, uint32_t thread, uint64_t time, BranchRecord record);

/* The thread has ended, or has become another program. */
void thread_streams_cut(ThreadStreams *streams, uint32_t thread);

/* The threads of the process `killed` also give what led to their deaths. */
void thread_streams_finish(ThreadStreams *streams, uint32_t killed);
