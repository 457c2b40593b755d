/* Frames that will never finish become counts of unfinished paths. */
#pragma once

#include "recorder.h"

/*
 * Counts the sites of whole frames, from the cell `first` on, and empties their cells. `locked` says whether the caller
 * holds the runtime's lock.
 */
void abandon_sites(Recorder *recorder, Cell *cells, size_t count, size_t first, bool locked);

/* The same for one frame, which is also marked, so that its function can tell if it does come back. */
void abandon_frame(Recorder *recorder, Cell *frame, const Cell *end, bool locked);

/*
 * Nothing says when a stack is given up. But of two frames that are alike, down to their stack pointer, only the later
 * can be alive. Abandoning the other keeps the frames of a long run in bounds. Needs the lock.
 */
void abandon_repeated_frames(Recorder *recorder);

/* For a thread that is ending: all that lie on its own stacks. */
void abandon_own_frames(Recorder *recorder);
