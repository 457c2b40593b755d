/* A clock that is quick to read, and only puts events in order. */
#pragma once

#include <stdint.h>

uint64_t processor_ticks(void);
