/* Gives a thread what it needs to be sampled. The functions need the runtime's lock. */
#pragma once

#include "recorder.h"

/* The bits of SAMPLE_VARIABLE that are in force, and the signal that timers send. */
extern _Atomic uint64_t sampling_wanted;
extern int sampling_signal;

/* For the calling thread. It adds what the thread lacks, and takes null. */
void sampling_start_thread(ThreadRecorder *recorder);
void sampling_stop_thread(const ThreadRecorder *recorder);

/* Without the lock. A thread that libc has started for itself, or a new program, may have the signal blocked. */
void sampling_open_mask(void);
