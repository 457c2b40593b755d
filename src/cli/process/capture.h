/* Where `branches` and `inspect` get their records: the options that choose a source, and what is said of its gaps. */
#pragma once

#include "cli/command.h"
#include "model/machine/records.h"

extern const GOptionEntry capture_options[];

typedef struct Capture {
    CodeModules *modules;
    RecordTotals totals;
    Run *run;       /* Null if the records come from a file. */
    uint32_t depth; /* Of a stack. */

    /* Null, or what keeps the sink's findings in that folder when a reader asks for them while the command runs. */
    void (*save)(const struct Capture *capture, void *sink_context);
    const char *folder;
} Capture;

/* Checks the options against the operands, and finds the command's program. */
bool capture_prepare(Capture *capture, const Invocation *invocation, GError **error);

/* Reads the file, or runs the command under the first source that the options and the machine allow. Their list ends in
 * SOURCE_FILE. */
bool capture_take(Capture *capture, const Invocation *invocation, RecordSink sink, const RecordSource *best_first,
                  GError **error);

/* Whether something ran that could not be recorded, and nothing else was. */
bool capture_has_failed(const Capture *capture);

/* Says what is missing from it, and why. */
void capture_tell_gaps(const Capture *capture);

void capture_clear(Capture *capture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Capture, capture_clear)
