/*
 * The kernel kills a thread that faults with the signal blocked, and many threads block them all. So the stand-ins for
 * sigprocmask leave the signals of faults open, and the handler acts as if they were not.
 */
#pragma once

#include "system.h"

/* Once this is set, masks and actions are what the program asks for. */
extern _Atomic bool has_stood_down;

/* Opens them for a thread whose mask has not come through the stand-ins. */
void masks_open_own(void);

/* From the mask that the program asks for to the one that the kernel gets, and back. */
SignalSet mask_for_kernel(SignalSet asked);
SignalSet mask_as_asked(SignalSet real);

/* Gives the calling thread the very mask that it has asked for, which another program will inherit; or undoes that. */
void mask_set_literal(bool is_literal);
