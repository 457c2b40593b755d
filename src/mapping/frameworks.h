/* The test frameworks whose headers a compiler follows with a listener's. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *header, *macro; /* The macro shows that a file of this name is the framework's. */
    const char *name;           /* Of include/footpath-NAME.h, and of its namespace footpath_NAME. */
    const char *scope, *test;   /* The class that each test constructs. */
} TestFramework;

/* The last has no header. */
extern const TestFramework test_frameworks[];

/* The file that has Catch2's own code goes first: only its listener is sure to have Catch2's layout. */
enum { PRIORITY_WITH_FRAMEWORK = 65533, PRIORITY_WITH_TESTS };
#define CATCH2_OWN_CODE "CATCH_IMPL"

/* Version 2 declares listeners only if this is defined. */
#define CATCH2_INTERFACES "CATCH_CONFIG_EXTERNAL_INTERFACES"
bool hook_is_catch2_version_2(const char *path);

#ifdef __cplusplus
}
#endif
