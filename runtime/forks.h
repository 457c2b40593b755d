/* Gives the child of a fork slots and a trace of its own. */
#pragma once

#include <stdint.h>

/* Does so for the C library's fork, from now on. */
void forks_watch(void);

/* These come around any other kind of clone. Signals may be blocked between them. `result` is 0 in the child. */
void forks_begin(uint64_t clone_flags);
void forks_end(uint64_t clone_flags, long result);
