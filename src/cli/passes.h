/* What the commands that go through a trace twice share. */
#pragma once

#include "cli/traces.h"

/* Gives the sink the whole trace, and says what that lacks. */
void pass_first(Traces *traces, const TraceSink *sink, Invocation *invocation, const char *activity);

/* The same, without saying it again. */
void pass_again(Traces *traces, const TraceSink *sink, const char *activity);

/* Sets `number` from an option's `text`, unless that is null. Fails unless it is within the bounds. */
bool size_option(const char *option, const char *text, unsigned least, unsigned most, unsigned *number, GError **error);
