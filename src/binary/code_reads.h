/* Finds the code that a program reads as data, as it does to check itself. */
#pragma once

#include "binary/image.h"
#include "binary/unwind_tables.h"
#include "model/machine/code.h"

/* An array of Span. It follows addresses through registers, variables and calls, but not through the heap. */
GArray *code_reads_of(const MachineCode *code, Image *image);
