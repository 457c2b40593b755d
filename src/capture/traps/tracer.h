/* Coverage by traps that remove themselves. footpath traces the command with ptrace, and changes only its memory. */
#pragma once

#include "capture/recorder.h"

Recorder *tracer_open(const RecordRequest *request, GError **error);
