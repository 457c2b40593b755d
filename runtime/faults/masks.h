/*
 * The kernel kills a thread that faults with the signal blocked, and many threads block them all. So the stand-ins for
 * sigprocmask leave the signals of faults open, and the handler acts as if they were not.
 */
#pragma once

#include "system.h"

/* Whether the program has blocked the signal, given the thread's real mask. */
bool masks_hide(SignalSet real, int number);

/* From now on, masks are what the program asks for. */
void masks_stand_down(void);
