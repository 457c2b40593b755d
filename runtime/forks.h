/* Gives the child of a fork slots and a trace of its own. */
#pragma once

#include <stdbool.h>

/* Does so for the C library's fork, from now on. */
void forks_watch(void);

/* These come around any other kind. Signals are blocked between them. */
void forks_begin(void);
void forks_end(bool is_child);
