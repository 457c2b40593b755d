/* PathEvents, as JSON. */
#pragma once

#include "render/json/json.h"

/* Starts and ends have an empty outcome. */
Json *json_events(const GArray *events);

/* Sets `decisions` and `events`. */
Json *json_with_events(Json *object, const GArray *events);

/* Sets `function`, `file` and `line`. For the page, `file` is as it is shown, and there is a `link`. */
Json *json_with_place(Json *object, const FunctionProfile *profiled, Position at, bool for_page);
