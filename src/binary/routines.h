/* Finds the functions of an image, and decodes them. */
#pragma once

#include "binary/image.h"
#include "model/machine/code.h"

/* Gives the code its routines and territories, and them their names, instructions and landing pads. */
void routines_read(MachineCode *code, const Image *image);
