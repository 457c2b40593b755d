/* What waitpid tells of the traced threads, in order. */
#pragma once

#include <sys/types.h>

/* Returns the thread, or else 0 or less if there is nothing to tell now. */
pid_t statuses_poll(int *status);

/* Keeps the others' for later. The kernel tells of a first thread's end only once the others have been waited for. */
pid_t statuses_wait_for(pid_t wanted, int *status);
