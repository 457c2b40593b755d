/* GCC's table of where each token came from. */
#pragma once

#include "gcc/shim/places.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BUILT_IN_LOCATION = 1 };

typedef struct {
    const char *file; /* As #line has it. Null for what the compiler has built in. */
    uint32_t line, column;
    bool is_system;
} FilePlace;

/* Before parsing. GCC takes all that a system header includes for the system's too, which is not always so. */
void gcc_watch_headers(void);
bool gcc_is_system_file(const char *file, bool says_gcc);

/* For a token of a macro, that of the outermost use. */
FilePlace gcc_file_place(GccLocation location);

/* The tokens that one use of a macro made have consecutive locations. Some of those are only padding. */
typedef struct {
    GccLocation first; /* 0 if the token is in no macro. */
    uint32_t count;
    GccLocation name; /* Of the macro's name, where it is used. */
    const char *macro;
} MacroUse;

MacroUse gcc_macro_use(GccLocation location);

/* Of a token in a macro: where the definition has it, or the parameter that it stands for. 0 for padding. */
GccLocation gcc_token_in_definition(GccLocation location);

/* The same, but for a token of an argument it is where the argument has it. */
GccLocation gcc_token_origin(GccLocation location);

/* The file that is being compiled, as it is on the disk. */
const char *gcc_input_file(void);

#ifdef __cplusplus
}
#endif
