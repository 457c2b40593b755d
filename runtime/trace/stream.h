/* The calling thread's stream of tokens, from its first to the end of the thread or the process. */
#pragma once

#include "trace/files.h"

/* Appends whole tokens for code that holds the cursor, and gives it a new one. */
void stream_append(const uint8_t *bytes, size_t count);

/* Precedes that for code that has just taken hold. If it has interrupted another holder, this makes it safe to log. */
void stream_take_over(void);

/* Precedes it for code that has held the cursor all along, or has come back by longjmp. Its old cursor is gone. */
void stream_come_back(void);

/* A context is being left, and may come back with any cursor that it holds. */
void stream_park(void);

/* Whether a flight recorder has yet to list its frames in this chunk. Until it does, every probe calls the runtime. */
bool stream_wants_frames(void);

/* Says that they are being listed. Signals must be blocked. */
void stream_begin_frames(void);

/* Appends a note, for code that holds the cursor. */
void stream_note(TokenKind kind, uint64_t small, uint64_t large);

/* The same for code that does not hold the cursor. */
void stream_note_aside(TokenKind kind, uint64_t small, uint64_t large);

/* Lets `footpath check --watch` see what the probe at `place` has just appended. */
void stream_show_watcher(const void *place);

/* Where the zeros at the cursor end; 0 if there are none. */
uintptr_t stream_limit(void);

/* Gives a page its token, unless it has one or an ifunc resolver is running. */
void stream_number_page(TracePage *page);

typedef struct {
    size_t bytes;
    void (*flush)(void);  /* The calling thread must write out what it has gathered. */
    void (*forget)(void); /* Its scratch memory has gone. */
} ScratchUser;

/* Memory that lasts as long as the thread's files, and starts as zeros; or null. `user` is always the same. */
void *stream_scratch(const ScratchUser *user);

/* The stream's part in the life of the process. */
void stream_start_process(void);
void stream_set_ending(bool on_purpose);
void stream_before_fork(void);
void stream_after_fork_in_child(void);

/* What an ifunc resolver logs is dropped, since no folder can be found so early. */
void stream_reset_for_resolver(void);
