/* Writes each machine function's parts of the table of code and the table of faults. */
#pragma once

#include "model/map/map.h"

/* Its layout and id must be set. */
void tables_begin(const Unit *own, uint64_t counter_bytes);
