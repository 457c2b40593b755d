/* The result of `check`, as JSON. */
#pragma once

#include "analysis/protocol/check_result.h"

#include <stdio.h>

void check_write_json(FILE *stream, const CheckResult *result, guint most);
