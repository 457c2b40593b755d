/* Regenerates the threads of a data folder, for a sink or for their counts. What is damaged becomes a problem. */
#pragma once

#include "format/trace/trace_folder.h"

typedef struct Regeneration Regeneration;

typedef struct {
    bool (*wants)(const void *context, const TracedThread *thread);
    const void *context;
} ThreadFilter;

/* The folder and the sink must outlive the result. The sink's events last as long as it does. */
Regeneration *regeneration_new(TraceFolder *folder, const TraceSink *sink, ThreadFilter filter);
void regeneration_free(Regeneration *regeneration);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Regeneration, regeneration_free)

/* Gives the sink all that it has not had, a thread at a time, and ends each. */
void regeneration_finish(Regeneration *regeneration);

/* Gives the sink what a running thread has logged so far, and leaves it open. */
void regeneration_catch_up(Regeneration *regeneration, ThreadFiles *thread);

/* Adds the counts and the backtraces that the folder's traces give to the profile that has their maps. */
void traces_add_counts(const char *folder, Profile *profile);
