/* Reads the events of one thread of a build in the memory mode. */
#pragma once

#include "format/trace/trace_folder.h"
#include "model/map/memory_events.h"

typedef void MemorySink(void *context, const MemoryEvent *events, size_t count);

/* Gives them in order, up to any damage. Returns false at that, with an error that names the file. */
bool memory_stream_read(const ThreadFiles *thread, MemorySink *sink, void *context, GError **error);
