/* Estimates the paths that a targeted build does not count, from the calls that their functions' callers made. */
#pragma once

#include "model/map/map.h"
#include "model/profile/counts.h"

/* `counts` are all that one thread made in these Units. Appends a COUNT_ESTIMATED for each such path that ran. */
void infer_obvious_paths(const GPtrArray *units, Counts *counts);
