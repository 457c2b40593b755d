/* The statements of one test. */
#pragma once

#include "solve/tests/generated.h"

typedef struct {
    Framework framework;
    const Code *code;
    bool is_cxx;
} Dialect;

/* With calls that report each value to the program in harness/, and that try each release. */
void body_append_observing(GString *file, const GeneratedTest *test, Dialect dialect);

/* With assertions of what was observed. */
void body_append(GString *file, const GeneratedTest *test, Dialect dialect);

/* Only what sets it up and makes its calls: an input, for people. */
char *body_as_input(const GeneratedTest *test);
