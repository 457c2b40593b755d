#include "capture/sources.h"

#include "capture/emulation/emulator.h"
#include "capture/perf/live.h"

Recorder *recorder_open(RecordSource source, const RecordRequest *request, GError **error)
{
    return source == SOURCE_EMULATE ? emulator_open(request, error) : live_open(source, request, error);
}
