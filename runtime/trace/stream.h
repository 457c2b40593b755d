/* The calling thread's stream of tokens, from its first to the end of the thread or the process. */
#pragma once

#include "trace/files.h"

void stream_append(const uint8_t *bytes, size_t count);

/* Whether a flight recorder has yet to list its frames in this chunk. Until it does, every probe calls the runtime. */
bool stream_wants_frames(void);

/* Signals must be blocked. */
void stream_take_frames(void);

void stream_note(TokenKind kind, uint64_t small, uint64_t large);

/* Lets `footpath check --watch` see what the probe at `place` has just appended. */
void stream_show_watcher(const void *place);

void stream_start_process(void);
void stream_set_ending(bool on_purpose);
void stream_before_fork(void);
void stream_after_fork_in_child(void);

/* What an ifunc resolver logs is dropped, since no folder can be found so early. */
void stream_end_resolver(void);
