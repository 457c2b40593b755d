/* Reads the pages that emulated threads fill. A program may write anywhere, so nothing in them is trusted. */
#pragma once

#include "capture/emulation/memory.h"

typedef struct {
    SharedMemory *memory;
    CodeModules *modules;
    RecordSink sink;
    RecordTotals *totals;
} Collector;

/* Answers questions, and takes what has been given or left by the dead. The last time, it takes the rest too. */
void collect(Collector *collector, bool is_last);
