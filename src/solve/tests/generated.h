/* A test on its way from a draft to a file. */
#pragma once

#include "model/map/path.h"
#include "solve/tests/draft.h"
#include "solve/tests/program.h"

typedef enum { FRAMEWORK_PLAIN, FRAMEWORK_GOOGLETEST, FRAMEWORK_CATCH2, FRAMEWORK_COUNT } Framework;

typedef struct {
    DraftKind kind;
    char **fields;
    const char *value; /* What was observed there; null if that is not known, or is not the same every time. */
} DraftLine;

typedef struct {
    const Function *function; /* The one that it is about. */
    const char *name;
    GString *comment;  /* Lines without their decoration. */
    GArray *lines;     /* Of DraftLine. */
    GPtrArray *called; /* The ProgramUnits whose functions it calls by name. */
    guint release;     /* The index of the DRAFT_RELEASE that it keeps, or 0. */
    bool leaks;
    const char *crash;         /* What a sanitizer or the kernel said of it; or null. */
    bool is_expected_to_crash; /* It is run only to see how. */
    bool is_dropped;
} GeneratedTest;

GeneratedTest *generated_test_new(const Function *function, const char *draft);
bool generated_test_has(const GeneratedTest *test, DraftKind kind);

/* Adds a decision to the comment. */
void generated_test_mention(GeneratedTest *test, const Function *function, Choice choice);

/* Names it after its function and the last of these Choices, and earlier ones until no name in `taken` is the same. */
void generated_test_name(GeneratedTest *test, const GArray *choices, GHashTable *taken);
