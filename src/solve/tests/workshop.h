/* A scratch folder in which generated code is compiled and run, under the sanitizers if clang has them. */
#pragma once

#include "base/error.h"

typedef struct {
    char *folder;
    const char *clang;
    const char *library_folder; /* footpath's own, with the harness and the executor. */
    bool has_sanitizers;
} Workshop;

bool workshop_open(Workshop *workshop, const char *clang, const char *library_folder, GError **error);
void workshop_close(const Workshop *workshop);

char *workshop_file(const Workshop *workshop, const char *name);

/* Runs clang, as a C++ driver or not, with these arguments. Returns whether it worked, and sets what it said. */
bool workshop_compile(const Workshop *workshop, bool is_cxx, const GPtrArray *arguments, char **said);

/* For g_spawn: ours, with the sanitizers' options and `more` of AddressSanitizer's. */
char **workshop_environment(const char *more);

/* Runs a program of the folder's, there, with no input. Returns its standard output. `errors` gets the rest. */
char *workshop_run(const Workshop *workshop, const char *name, const char *argument, const char *options,
                   char **errors);
