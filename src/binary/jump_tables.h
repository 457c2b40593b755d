/* Finds where indirect jumps go: the tables of switches and of computed gotos. */
#pragma once

#include "binary/image.h"
#include "model/machine/code.h"

/* Sets the routine's `tables` and `is_open`, and may add entrances. All the code's routines must have their
 * instructions. */
void jump_tables_read(const MachineCode *code, Routine *routine, Image *image);
