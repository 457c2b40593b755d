/* Under -flto a trace's probes are placed by a plugin in the linker, which only lld can load. */
#pragma once

#include "cli/wrapper/request.h"

/* Whether what is compiled is to be left for that. */
bool whole_program_is_wanted(const Request *request);

/* Whether a link has such code. Many build systems give the mode only when they compile, so it looks at the inputs. */
bool whole_program_is_being_linked(const Request *request);
