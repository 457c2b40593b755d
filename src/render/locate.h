/* The `most` likely suspects, for people and as JSON. */
#pragma once

#include "analysis/spectra/suspects.h"
#include "render/events.h"

void locate_print(const Page *page, const Project *project, const Lineup *lineup, guint most);
Json *json_lineup(const Lineup *lineup, guint most, bool for_page);
