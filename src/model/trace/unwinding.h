/* What longjmp and exceptions do to a thread's frames. Those that return a bool fail if there is no such frame. */
#pragma once

#include "model/trace/stack.h"

/* For TOKEN_ABANDONED: abandons the frames that were entered deeper than `depth`, and all above them. */
bool unwind_to(CallStack *stack, uint64_t depth);

/* For TOKEN_RESUME, whose large number is `frame`: leaves that frame on top, at `node`. */
bool unwind_and_resume(CallStack *stack, NodeId node, uint64_t frame);

/* For TOKEN_CLEANUP and TOKEN_CLEANUP_CALL. */
void unwind_to_cleanup(CallStack *stack, uint64_t fingerprint);
void call_from_cleanup(CallStack *stack, uint64_t name);
