/* Frames across fork. A function holds its frame's address, so the child's copies are mapped at the same places. */
#pragma once

#include "recorder.h"

/* Each needs the runtime's lock. The parent runs on while the child moves in, so its frames are copied first. */
void inherit_before_fork(ThreadRecorder *recorder, bool is_forking);
void inherit_in_parent(ThreadRecorder *recorder);

/* Gives `heir` the chunks that were copied, and records that its parent has run the same prefixes. */
void inherit_in_child(ThreadRecorder *recorder, Chunk *ring, uint32_t count, ThreadRecorder *heir);
