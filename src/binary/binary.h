/* Reads the machine code of an x86-64 executable or shared library, from any compiler. */
#pragma once

#include "model/machine/code.h"

/* Fails, naming the file, unless it has that build id, where that is not empty. perf may have padded it with zeros. */
MachineCode *binary_read(const char *path, const char *build_id, GError **error);
