/* Opens whichever source of branch records is asked for. */
#pragma once

#include "capture/recorder.h"

/* Fails with the cause, and then a line with the way out. What this process starts from then on is recorded. */
Recorder *recorder_open(RecordSource source, const RecordRequest *request, GError **error);
