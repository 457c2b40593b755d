/* Shares independent jobs among the processor's cores. */
#pragma once

#include <glib.h>

typedef void IndexedJob(guint index, void *context);

/*
 * Returns when `job` has run for each index below `count`. A thread takes `batch` at a time, lowest first. A few
 * batches run on the calling thread alone.
 */
void parallel_for(guint count, guint batch, IndexedJob *job, void *context);
