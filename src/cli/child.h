/* Runs the user's command as a shell would. */
#pragma once

#include "model/profile.h"

/* Waits for it, passing on the signals that would end us, and sets the run's process and ending. */
void child_run(char **command, bool output_to_stderr, Run *run);

/* Ends this process by the signal that ended the child, with no core file. */
void child_share_fate(uint32_t number);
