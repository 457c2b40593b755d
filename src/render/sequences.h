/* The hottest longer paths, for people and as JSON. */
#pragma once

#include "analysis/sequences/sequences.h"
#include "render/text.h"

void sequences_print(const Page *page, const Sequences *sequences);
void sequences_write_json(FILE *stream, const Sequences *sequences);
