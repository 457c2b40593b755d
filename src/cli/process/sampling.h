/* Has a command's programs sample themselves. */
#pragma once

#include "model/profile/profile.h"

extern const GOptionEntry sampling_options[];

/* Puts what those options ask for in the environment, before child_set_environment. */
bool sampling_begin(const char *folder, GError **error);

/* After the run has been recorded: keeps the names of library functions, whose files may change, and says what it got.
 */
void sampling_end(const char *folder);
