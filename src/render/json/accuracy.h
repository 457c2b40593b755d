/* One profile's accuracy against another, as JSON. */
#pragma once

#include "analysis/spectra/accuracy.h"

#include <stdio.h>

void accuracy_write_json(FILE *stream, const Accuracy *accuracy);
