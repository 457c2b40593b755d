/* The hottest longer paths, as JSON. */
#pragma once

#include "analysis/sequences/sequences.h"

#include <stdio.h>

void sequences_write_json(FILE *stream, const Sequences *sequences);
