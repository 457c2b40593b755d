/*
 * A tick that falls in a system call is delivered when the call ends. If a signal of the program's has ended it, ours
 * comes first, and the kernel lets ours decide what becomes of the call. This gives that decision back.
 */
#pragma once

/* Call it first, in the handler. It may run the program's handlers. */
void interruption_restore(void *context);
