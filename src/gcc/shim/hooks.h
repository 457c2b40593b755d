/* What the shim calls, in the order of a compilation. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

void hook_escaped_option(const char *option);

/* Once every function has its blocks, and before any is optimised. */
void hook_insert_placeholders(void);

/* For the current function, once inlining is over. */
void hook_lower_placeholders(void);

#ifdef __cplusplus
}
#endif
