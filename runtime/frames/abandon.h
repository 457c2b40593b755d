/* Frames that will never finish become counts of unfinished paths. */
#pragma once

#include "recorder.h"

/*
 * Counts the sites of whole frames, from the cell `first` on, and empties their cells. `locked` says whether the caller
 * holds the runtime's lock.
 */
void abandon_sites(ThreadRecorder *recorder, Cell *cells, size_t count, size_t first, bool locked);

/* The same for one frame, which is also marked, so that its function can tell if it does come back. */
void abandon_frame(ThreadRecorder *recorder, Cell *frame, const Cell *end, bool locked);

/* Moves the top to an empty chunk: one that there is, one that dead frames are cleared from, or a new one. Needs the
 * lock. */
void make_room_for_frames(ThreadRecorder *recorder);

/* Two live frames have been seen at one place in a stack, as with coroutines that copy theirs out and in. */
extern bool has_copied_stacks;

/* For a thread that is ending: all that lie on its own stacks. */
void abandon_own_frames(ThreadRecorder *recorder);
