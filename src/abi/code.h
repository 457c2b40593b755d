/*
 * The table of code: which source functions each machine instruction belongs to, through inlining. It lies in a section
 * that is not loaded, and the runtime reads it only to take samples.
 */
#pragma once

#include <stdint.h>

/* gold lets only a few prefixes refer to code that it has collected. This is the one of those that `strip` keeps. */
#define PROBE_CODE_SECTION ".pdr.footpath.code.2"

/* One machine function. Its CodeRuns follow in order, and then its CodeScopes. */
typedef struct {
    uint64_t address; /* As it was linked. */
    uint64_t unit;
    uint32_t bytes;
    uint32_t first_fusion; /* The unit's counters from this word on each stand for several. */
    uint32_t run_count, scope_count;
} CodeRecord;

enum { NO_SCOPE = UINT16_MAX };

/* The instructions from here to the next run. */
typedef struct {
    uint32_t start;        /* From the function's. */
    uint16_t scope;        /* NO_SCOPE in code without probes. */
    uint16_t is_promoted;  /* It is in a loop that keeps its counts in registers. */
    uint32_t line, column; /* Only in an innermost loop that makes no calls; otherwise 0. */
} CodeRun;

/* A function with probes: the machine function itself, or a copy that is inlined in it. */
typedef struct {
    uint16_t parent; /* An earlier scope, or NO_SCOPE. */
    uint16_t is_hashed;
    uint32_t function;                     /* Its index in its unit. */
    uint32_t first_counter, counter_count; /* In words. */
} CodeScope;

_Static_assert(sizeof(CodeRecord) == 32 && sizeof(CodeRun) == 16 && sizeof(CodeScope) == 16, "written field by field");
