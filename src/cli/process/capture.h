/* Where `branches` and `inspect` get their records: the options that choose a source, and what is said of its gaps. */
#pragma once

#include "cli/command.h"
#include "model/machine/records.h"

extern const GOptionEntry capture_options[];

typedef struct {
    CodeModules *modules;
    RecordTotals totals;
    Run *run;       /* Null if the records come from a file. */
    uint32_t depth; /* Of a stack. */
} Capture;

/* Checks the options against the operands, and finds the command's program. */
bool capture_prepare(Capture *capture, const Invocation *invocation, GError **error);

/* Reads the file, or runs the command under the first of the three sources that the options and the machine allow. */
bool capture_take(Capture *capture, const Invocation *invocation, RecordSink sink, const RecordSource *best_first,
                  GError **error);

/* Says what is missing from it, and why. */
void capture_tell_gaps(const Capture *capture);

void capture_clear(Capture *capture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)
