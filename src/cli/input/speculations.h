/* Simulates the memory traces in a command's DATA. */
#pragma once

#include "analysis/speculation/speculation.h"
#include "cli/input/traces.h"

/* Uses each chosen thread up to any damage, which is added to the profile's problems. The traces must outlive it. */
Speculation *speculation_of(const Traces *traces, SpeculativeMachine machine, const Rules *rules);
