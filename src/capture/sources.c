#include "capture/sources.h"

#include "capture/emulation/emulator.h"
#include "capture/perf/live.h"
#include "capture/traps/tracer.h"

Recorder *recorder_open(RecordSource source, const RecordRequest *request, GError **error)
{
#ifdef HAS_TRAPS
    if (source == SOURCE_TRAPS)
        return tracer_open(request, error);
#endif
    return source == SOURCE_EMULATE ? emulator_open(request, error) : live_open(source, request, error);
}
