/* Nano-patterns, after Singer, Brown, Luján, Pocock and Yiapanis: simple facts about a function's code. */
#pragma once

#include <stdint.h>

/* Their bits are stored in maps. */
typedef enum {
    PATTERN_NO_PARAMETERS,
    PATTERN_NO_RETURN,
    PATTERN_RECURSIVE,
    PATTERN_SAME_NAME,
    PATTERN_LEAF,
    PATTERN_OBJECT_CREATOR,
    PATTERN_FIELD_READER,
    PATTERN_FIELD_WRITER,
    PATTERN_STATIC_READER,
    PATTERN_STATIC_WRITER,
    PATTERN_TYPE_MANIPULATOR,
    PATTERN_STRAIGHT_LINE,
    PATTERN_LOOPING,
    PATTERN_EXCEPTIONS,
    PATTERN_LOCAL_READER,
    PATTERN_LOCAL_WRITER,
    PATTERN_ARRAY_CREATOR,
    PATTERN_ARRAY_READER,
    PATTERN_ARRAY_WRITER,
    PATTERN_COUNT,
} Pattern;

typedef uint32_t Patterns;

/* As the paper has them: "N", "V" and so on. */
extern const char *const pattern_names[PATTERN_COUNT];

/* The caller's patterns, and above them the callee's. */
typedef uint64_t Features;

enum { FEATURE_COUNT = 2 * PATTERN_COUNT };

static inline Features features_of(Patterns caller, Patterns callee)
{
    return (Features)callee << PATTERN_COUNT | caller;
}

/* A callee's has a prime. For g_free. */
char *feature_name(unsigned feature);
