/* The steps between a thread's last token and the place where it was stopped. */
#pragma once

#include "model/trace/stack.h"

/* Goes on towards the next entry or statement that leaves `mark`, for as long as only one way leads to such a place. */
void follow_to_mark(CallStack *stack, uint8_t mark);
