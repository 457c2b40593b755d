/* Makes a sequence one that a person would write: short, simple, and freeing what it makes. */
#pragma once

#include "solve/explore/session.h"

/* It goes on meeting each goal in `needed`, an array of uint32_t, and ending as it does. */
void sequence_reduce(Session *session, CallSequence *sequence, const GArray *needed);

/* Appends calls that free what it would leak. */
void sequence_add_releases(Session *session, CallSequence *sequence);
