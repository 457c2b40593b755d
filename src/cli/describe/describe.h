/* What the build makes from the commands' own tables, so that none of it can drift from them. */
#pragma once

#include "cli/command.h"

/* Each returns text for g_free. A null `command` asks for the page of footpath itself. */
char *manual_of_command(const Command *command);
char *manual_of_wrappers(void);
char *bash_completion(const char *program);
