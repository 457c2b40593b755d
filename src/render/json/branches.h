/* What `branches` says of one recording, as JSON. */
#pragma once

#include "render/json/json.h"
#include "render/text/branches.h"

Json *json_branches(const BranchReport *report);
