/* The one stream of branch records, which hardware, perf.data files and emulation all feed. */
#pragma once

#include "model/machine/branch_record.h"
#include "model/machine/modules.h"

typedef enum {
    STACK_SAMPLE,   /* The last branches at some moment, as LBR gives them. */
    STACK_STREAM,   /* More of all the branches of a thread, as BTS gives them. */
    STACK_BURST,    /* A sample of branches that are also counted as ranges. */
    STACK_HIT,      /* What led to a trigger. */
    STACK_LAST_HIT, /* The same for a thread's last one, which may also have come as a STACK_HIT. */
    STACK_DEATH,    /* What led to the end of a thread whose process was killed. */
} StackKind;

/* How a thread stood when its process was killed. The higher, the likelier that it was the cause. */
typedef enum { AT_DEATH_WAITING, AT_DEATH_RUNNING, AT_DEATH_RAISED, AT_DEATH_FAULTED } StateAtDeath;

/* Consecutive branches of one thread. */
typedef struct {
    StackKind kind;
    const BranchRecord *records; /* Oldest first. */
    uint32_t count;
    uint32_t known;  /* How many of the oldest have come before, and are here only as context. */
    uint64_t weight; /* How many like it it stands for. */
    uint64_t time;   /* Orders last hits, and deaths. */
    uint32_t process, thread;
    StateAtDeath at_death;
} BranchStack;

enum { MOST_HISTORY = 1000 };

typedef struct {
    void *context;
    void (*stack)(void *context, const BranchStack *stack);
    /* A source that sees every branch may count equal ranges itself. Null if the sink wants triggers. */
    void (*range)(void *context, RangeRecord range, uint64_t times);
    /* Appends the offsets in a module at which a source that can should give a STACK_HIT. Or null. */
    void (*triggers)(void *context, CodeModule *module, GArray *offsets);
    uint32_t history; /* How many records it would like before each branch. */
} RecordSink;

typedef enum { SOURCE_LBR, SOURCE_BTS, SOURCE_EMULATE, SOURCE_TRAPS, SOURCE_FILE } RecordSource;

/* As --source has them, and then "perf.data". */
extern const char *const record_source_names[SOURCE_FILE + 1];

typedef struct {
    RecordSource source;
    uint64_t period; /* 0 if every branch was recorded, or if it is not known. */
    bool is_sampled;
    uint64_t all_samples;
    uint64_t samples;         /* That hold a branch. */
    uint64_t records;         /* Before any is dropped. */
    bool is_filtered;         /* Some kinds of branch were left out, so that no fall-through can be inferred. */
    uint64_t lost, throttles; /* How many times that happened. */
    uint64_t lost_samples;
    uint64_t malformed;
    uint64_t unmapped;      /* Records at an address where no mapping is known. */
    uint64_t unfollowed;    /* Programs and libraries that ran unrecorded. */
    uint64_t still_running; /* Threads that outlived the command. */
    uint64_t cut_short;     /* Straight runs of code that a signal ended, at an instruction that is not known. */
} RecordTotals;

/* Whether some branches that were taken are known to be missing. */
bool record_totals_are_partial(const RecordTotals *totals);

/* The range that ends with the record at `index`. */
static inline RangeRecord stack_range(const BranchStack *stack, uint32_t index)
{
    return (RangeRecord){index ? stack->records[index - 1].to : NOWHERE, stack->records[index].from,
                         stack->records[index].to};
}
