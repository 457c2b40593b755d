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

/* Facts about one call: what it may write, and what its continuation in the caller may read. */
typedef enum {
    SITE_IN_LOOP,
    SITE_IS_LAST,
    SITE_WRITES_NOTHING,
    SITE_MAY_CONFLICT,
    SITE_CAN_WELL_CONFLICT,
    SITE_LIKELY_CONFLICTS,
    SITE_SURELY_CONFLICTS,
    SITE_SHARES_GLOBAL,
    SITE_SHARES_ARGUMENT,
    SITE_SHARES_RESULT,
    SITE_SHARES_WITH_ITSELF,
    SITE_FACT_COUNT,
} SiteFact;

/* The caller's patterns, above them the callee's, and above those the facts of the site. */
typedef uint64_t Features;

enum { FIRST_SITE_FACT = 2 * PATTERN_COUNT, FEATURE_COUNT = FIRST_SITE_FACT + SITE_FACT_COUNT };

/* This stands in place of a site's facts where they are not known. */
#define FACTS_UNKNOWN ((Features)1 << FEATURE_COUNT)

static inline Features features_of(Patterns caller, Patterns callee)
{
    return (Features)callee << PATTERN_COUNT | caller;
}

/* A callee's pattern has a prime. For g_free. */
char *feature_name(unsigned feature);
