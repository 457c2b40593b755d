/* What the tables for exceptions say of the code. `strip` leaves them, so they find functions that have no symbol. */
#pragma once

#include "binary/image.h"

typedef struct {
    uint64_t start, size;
} Span;

/* Appends a Span for each function, and the address of each landing pad. */
void unwind_tables_read(const Image *image, GArray *spans, GArray *landing_pads);
