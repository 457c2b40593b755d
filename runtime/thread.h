/* What the thread-local word can point at. */
#pragma once

#include "slot.h"
#include "spare.h"

/* All of its limits are null, so a thread's first probe calls footpath_enter. */
extern ProbeThread no_slot;

/* Null if the calling thread has none. */
static inline Slot *own_slot(void)
{
    ProbeThread *probes = footpath_thread;
    return probes == &no_slot || probes == &spare_thread ? NULL : slot_of(probes);
}
