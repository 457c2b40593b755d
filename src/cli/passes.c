#include "cli/passes.h"

void pass_first(Traces *traces, const TraceSink *sink, Invocation *invocation, const char *activity)
{
    progress_begin("%s", activity);
    traces_begin(traces, sink);
    traces_finish(traces, invocation);
}

void pass_again(Traces *traces, const TraceSink *sink, const char *activity)
{
    progress_begin("%s", activity);
    traces_begin(traces, sink);
    regeneration_finish(traces->regeneration);
    progress_end();
}

bool size_option(const char *option, const char *text, unsigned least, unsigned most, unsigned *number, GError **error)
{
    guint64 value = *number;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
        return fail(error, "%s must be a whole number from %u to %u", option, least, most);
    *number = (unsigned)value;
    return true;
}
