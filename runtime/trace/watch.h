/* Keeps a thread in step with `footpath check --watch`, at the probes that can matter to it. */
#pragma once

#include "abi/trace.h"

/* Finds out whether the process is watched. Until then it is not. */
void watch_prepare(void);
bool watch_is_on(void);

/* Whether to ask at this probe: for its first few runs, always if one of those was relevant, and now and then. */
bool watch_wants(const void *place);

/* Waits until the watcher has read that far, and stops the process if it says so. */
void watch_ask(const void *place, const WatchQuestion *question);
