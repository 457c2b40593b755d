/* Runs a command under qemu-user with footpath's plugin. With no period, it gives every branch. */
#pragma once

#include "capture/recorder.h"

Recorder *emulator_open(const RecordRequest *request, GError **error);
