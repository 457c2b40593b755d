/* The one demangler. It is LLVM's if there is one, since no other reads all that clang writes. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A C++ symbol's name without its return type, and with or without its parameters; any other as it is. For free(). */
char *demangle(const char *symbol, bool with_parameters);

#ifdef __cplusplus
}
#endif
