/* How to start a program under the emulator, so that it sees what execve would have shown it. */
#pragma once

#include "capture/emulation/memory.h"

/* Sets both, for g_strfreev. Fails, with the cause alone, unless it is x86-64 code or a script for some. */
bool launch_plan(const SharedMemory *memory, const char *path, char *const *arguments, char *const *environment,
                 char ***new_arguments, char ***new_environment, GError **error);
