/* The last steps of a thread, and the frames around them, in memory that does not grow with the trace. */
#pragma once

#include "analysis/trace/writer.h"

typedef struct Tail Tail;

/*
 * Keeps the last `limit` events of the `counted` kinds, with those of the `kept` kinds among and after them.
 * Only if the latter outnumber the former by far, as in a loop without a decision, does it keep fewer.
 */
Tail *tail_new(const TracedThread *thread, uint32_t limit, unsigned counted, unsigned kept);
void tail_free(Tail *tail);

/* Its frames are right only if it keeps every kind of event that pushes or pops one. */
void tail_add(Tail *tail, const Event *const *events, size_t count);
void tail_end(Tail *tail, TraceEnd end);

/* Gives a tail that has ended to a writer that wants the kinds that it keeps. Returns what its `take` did. */
bool tail_write(const Tail *tail, const TraceWriter *writer);

/* Whether steps are missing among those that it has kept. */
bool tail_has_gap(const Tail *tail);
