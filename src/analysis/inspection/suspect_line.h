/* Finds the instructions of the line that is to be inspected. */
#pragma once

#include "model/machine/code.h"

typedef struct {
    const char *pattern; /* Of its file, as file_matches takes it. */
    uint32_t line;

    /* What the modules that have been searched hold. */
    const char *file, *other_file; /* Null until one matches. */
    bool has_code;
    uint32_t before, after; /* The nearest lines that do have code, or 0. */
} SuspectLine;

/* Appends the address of each instruction at which control can come to the line from another. */
void suspect_line_find(SuspectLine *suspect, const MachineCode *code, GArray *addresses);

/* Fails, saying why, unless it has been found in exactly one file. */
bool suspect_line_check(const SuspectLine *suspect, GError **error);
