/* Which of the calling thread's machine stacks an address is in. */
#pragma once

#include "recorder.h"

typedef enum { STACK_OWN, STACK_FOR_SIGNALS, STACK_OTHER } StackRole;

/* For a thread that has just got its recorder. */
OwnStack stack_of_thread(uint32_t thread_id, uint32_t process_id);

/* It may make system calls. */
StackRole stack_role(OwnStack *own, uintptr_t address);
