/* Starts and stops sampling, for the whole process. docs/internals/sampling.md has the design. */
#pragma once

#include "recorder.h"

/* Starts what SAMPLE_VARIABLE asks for. */
void sampling_start_process(void);

/* Once one has been registered. Needs the runtime's lock. */
void sampling_note_module(void);

/* In a forked child, which has none of its parent's timers. The second comes once the lock has been released. */
void sampling_restart_in_child(ThreadRecorder *recorder);
void sampling_restart_waits(void);

/* For good, and without the lock, before a sandbox that would not let it go on. The second stops only that of waits. */
void sampling_stop(void);
void sampling_stop_waits(void);
