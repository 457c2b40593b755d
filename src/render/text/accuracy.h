/* One profile's accuracy against another, for people. The true profile must have some count. */
#pragma once

#include "analysis/spectra/accuracy.h"
#include "render/text/console.h"

void accuracy_print(const Console *console, const Accuracy *accuracy, const char *const *names, guint most);
