/* Reads the traces in a command's DATA, and tells the user what they lack. */
#pragma once

#include "cli/command.h"
#include "format/trace/regeneration.h"

/* --thread, which with --run chooses the threads that a sink is given. */
extern const GOptionEntry trace_options[];

typedef struct {
    Profile *profile; /* Without the traces' counts. */
    TraceFolder *folder;
    Regeneration *regeneration;
    guint chosen_count; /* Of the threads that the options choose. */
} Traces;

/* Fails unless the operand at `index` has a trace of some thread that the options choose. */
Traces *traces_open(Invocation *invocation, guint index, GError **error);

/* The same for other DataFlags than those that the command needs. */
Traces *traces_open_holding(Invocation *invocation, guint index, unsigned needs, GError **error);

/* Whether either of those options is given. */
bool traces_are_narrowed(void);

/* Whether the options choose a thread. `context` is the Traces. */
bool traces_choose(const void *context, const TracedThread *thread);

/* Says which files are damaged, which makes the exit status EXIT_BAD_INPUT, and which processes stopped recording. */
void traces_tell_gaps(const Traces *traces, Invocation *invocation);

/* As traces_open, for a folder that a program may still be filling: it need have nothing in it yet. */
Traces *traces_open_folder(const char *folder, GError **error);

void traces_free(Traces *traces);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Traces, traces_free)

/* Sets `regeneration`, for the chosen threads. The sink must outlive it. Any earlier one is freed, with its events. */
void traces_begin(Traces *traces, const TraceSink *sink);

/* Regenerates all that is left, and tells of the gaps. */
void traces_finish(Traces *traces, Invocation *invocation);

/* Both of those, with `activity` as its progress. */
void traces_read(Traces *traces, const TraceSink *sink, Invocation *invocation, const char *activity);

/* The same, without saying what the traces lack. */
void traces_read_again(Traces *traces, const TraceSink *sink, const char *activity);
