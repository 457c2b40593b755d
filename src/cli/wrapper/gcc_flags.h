/* Flags that GCC takes and clang 19 refuses or warns about. */
#pragma once

#include <stdbool.h>

/* Only those that can go without changing what a correct program does: warnings, diagnostics and tuning. */
bool is_gcc_only(const char *flag);
