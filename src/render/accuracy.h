/* One profile's accuracy against another, for people and as JSON. The true profile must have some count. */
#pragma once

#include "analysis/spectra/accuracy.h"
#include "render/text.h"

void accuracy_print(const Page *page, const Accuracy *accuracy, const char *const *names, guint most);
void accuracy_write_json(FILE *stream, const Accuracy *accuracy);
