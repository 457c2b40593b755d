/* Writes one sample, word by word, in the tree of src/abi/samples.h. None of this needs the runtime's lock, or may have
 * it. */
#pragma once

#include "abi/samples.h"
#include "recorder.h"
#include "sampling/code.h"

typedef struct {
    GrowingTable *table;
    uint64_t node, unit; /* The last word, and the last SAMPLE_UNIT. */
} Sample;

void sample_add(Sample *sample, SampleWord kind, uint64_t value);
void sample_add_unit(Sample *sample, uint64_t unit);

/*
 * The frames of a thread that stands still with this stack pointer, but for that of the function that is running. If
 * that `may_share` the pointer, a frame that has it is its caller's.
 */
void sample_add_callers(Sample *sample, const ThreadRecorder *recorder, uintptr_t stack, bool may_share);

/* The scope and those that it is inlined in. Returns how many those are. */
unsigned sample_add_scopes(Sample *sample, const CodeRecord *record, const CodeScope *scope);

void sample_add_address(Sample *sample, uintptr_t address);

/* Counts it. It may be ended again, for a later sample that is the same. */
void sample_end(const Sample *sample, Metric metric, uint64_t amount);

/* A forked child has another slot, which knows no module. */
void sample_forget_modules(void);
