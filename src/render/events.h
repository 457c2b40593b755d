/* PathEvents, for people and as JSON. */
#pragma once

#include "analysis/spectra/events.h"
#include "render/json.h"
#include "render/text.h"

/* A line for each, after `indent` spaces. */
void print_events(const Page *page, const GArray *events, int indent);

/* Starts and ends have an empty outcome. */
Json *json_events(const GArray *events);

/* Sets `decisions` and `events`. */
Json *json_with_events(Json *object, const GArray *events);

/* Sets `function`, `file` and `line`. For the page, `file` is as it is shown, and there is a `link`. */
Json *json_with_place(Json *object, const Subject *subject, Position at, bool for_page);
