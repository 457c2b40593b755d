/* What a signal that stops a thread means, and what the traps have seen. */
#pragma once

#include "capture/traps/task.h"

#include <signal.h>

/* Deals with a trap. Returns false if the signal is the program's own, and must be delivered. */
bool hits_take_signal(TracedTask *task, const siginfo_t *signal, TrapCatalogue *catalogue);

/* Moves a thread off any place that only makes sense while it is traced, and that no handler should see. */
void hits_settle(TracedTask *task);

/* Gives the sink what has run, once each. */
void hits_report(TrapPlan *plan, RecordSink sink);
