/* What a profile holds: builds, runs, and processes that died or are running. */
#pragma once

#include "model/profile.h"
#include "render/json.h"
#include "render/text.h"

void inventory_print(const Page *page, const Profile *profile, guint most);
Json *json_inventory(const Profile *profile, guint most);
Json *json_run(const Run *run);
