/* What the explorer and its executor share in memory: calls to make, and what came of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The executor finds the code's thunks and its writable globals in these sections. */
#define THUNK_SECTION "footpath_thunks"
#define GLOBAL_SECTION "footpath_globals"

enum { MOST_PARAMETERS = 9, MOST_PLANNED_CALLS = 48, MOST_REGISTERS = 256, LONGEST_TEXT = 160 };

/* The executor's descriptors. It runs the plan for each byte that it reads, and then writes one. */
enum { PLAN_DESCRIPTOR = 3, REQUEST_DESCRIPTOR, REPLY_DESCRIPTOR };

/* Memory that is made before the first call. A register gets its address. */
typedef struct {
    uint32_t target, size, length;
    bool is_string; /* It is a std::string with these bytes; or with a length of UINT32_MAX, room for one. */
    uint8_t bytes[LONGEST_TEXT];
} PlannedBlock;

typedef struct {
    uint32_t thunk, target, count;
    uint32_t in_registers; /* A bit for each argument that is a register's number. That must hold a live address. */
    uint64_t arguments[MOST_PARAMETERS + 1];
} PlannedCall;

typedef enum {
    PLAN_DONE,
    PLAN_THREW,
    PLAN_REFUSED, /* It would have reached outside the process, aborted, run too long or used a dead object. */
    PLAN_CRASHED,
} PlanEnding;

typedef struct {
    uint32_t block_count, call_count;
    PlannedBlock blocks[MOST_REGISTERS];
    PlannedCall calls[MOST_PLANNED_CALLS];

    uint32_t ending, last_call, last_goal;
    uint64_t leaked_bytes;
    bool changes_globals;
    uint32_t goal_count, hit_count;
    uint32_t hits[]; /* The goals that were met, each once. */
} SharedPlan;
