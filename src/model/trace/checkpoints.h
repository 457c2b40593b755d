/* The steps between a thread's last token and the place where it was stopped. */
#pragma once

#include "model/trace/stack.h"

/* Goes on towards the next entry or statement that leaves `checkpoint`, for as long as only one way leads to such a
 * place. */
void follow_to_checkpoint(CallStack *stack, uint8_t checkpoint);
