/* A profile's builds, runs and processes, as JSON. */
#pragma once

#include "render/json/json.h"

Json *json_inventory(const Profile *profile, guint most);
Json *json_run(const Run *run);
