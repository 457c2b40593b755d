/* What `inspect` has found, as JSON. */
#pragma once

#include "render/json/json.h"
#include "render/text/inspect.h"

Json *json_inspection(const InspectReport *report);
