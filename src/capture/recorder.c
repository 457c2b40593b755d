#include "capture/recorder.h"

void recorder_free(Recorder *recorder)
{
    recorder->clear(recorder);
    g_strfreev(recorder->command);
    g_strfreev(recorder->environment);
    g_free(recorder);
}
