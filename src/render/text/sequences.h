/* The hottest longer paths, for people. */
#pragma once

#include "analysis/sequences/sequences.h"
#include "render/text/console.h"

void sequences_print(const Console *console, const Sequences *sequences);
