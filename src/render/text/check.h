/* The result of `check`, and faults in its expression. */
#pragma once

#include "analysis/protocol/check_result.h"
#include "render/text/console.h"

/* Two lines, for g_free: the expression, or the part of a long one around the byte at `offset`, and a caret below. */
char *caret_under(const char *expression, size_t offset);

/* Its place, what came and what was expected, its stack and the steps before it. */
void check_print_violation(const Console *console, const CheckResult *result, const Violation *violation, bool in_full);

/* The violations, and then how much was matched. */
void check_print(const Console *console, const CheckResult *result, guint most, bool in_full);
