/* A source file of tests for one unit. It includes that unit's source, and so can call static functions. */
#pragma once

#include "solve/tests/body.h"

/* How the file gets the code that it tests. */
typedef enum {
    LINKAGE_INCLUDES_ALL, /* The sources that its own needs are included too. */
    LINKAGE_INCLUDES_OWN, /* They are compiled beside it, since their static names clash. */
    LINKAGE_HEADERS,      /* All are, since they are C and the framework is C++. */
} TestLinkage;

typedef struct {
    const char *name; /* As the user gave it. */
    GPtrArray *units; /* Of ProgramUnit: its own, and then those that it needs. */
    GPtrArray *tests; /* Of GeneratedTest. */
    Framework framework;
    TestLinkage linkage;
    char *const *input_functions;
    bool has_catch2_library; /* Version 3 has one. */
} TestFile;

typedef enum {
    TEXT_OBSERVING,
    TEXT_PLAIN, /* With a main of its own, whatever the framework. */
    TEXT_FINAL,
} TestText;

/* Appends to `starts` the line on which each test starts, dropped ones too, and then the line after the last. */
GString *test_file_text(const TestFile *file, TestText kind, GArray *starts);

bool test_file_is_cxx(const TestFile *file);

/* The flags of its units that the compiler needs, each once. Those for warnings and macros only if they are `all`
 * wanted. */
GPtrArray *test_file_flags(const TestFile *file, bool is_cxx, bool all);

/* The index of the first of its units that is compiled beside it. */
guint test_file_first_apart(const TestFile *file);

/* Whether test_file_text wrote this, so that it may be replaced. */
bool is_test_file(GBytes *text);
