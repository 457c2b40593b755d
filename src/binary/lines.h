/* Puts routines and their instructions in source terms, from DWARF. */
#pragma once

#include "binary/image.h"
#include "model/machine/code.h"

/* Sets the code's `has_lines`, each routine's place and `is_users`, and each instruction's file and line. */
void lines_read(MachineCode *code, const Image *image);
