/* The program's signal handlers: what each one interrupts, and where its thread goes on. */
#pragma once

#include "capture/plugin/crossing.h"

/* For each block that ends in a system call. Every thread makes one before it can take a signal. */
QemuCallback signals_find_registers;

/* Control has left `from` by no branch, and `to` is about to begin. */
void signals_interrupt(const GuestBlock *from, const GuestBlock *to);

/* As crossing_of, and deals with the signal if there was one. */
static inline Crossing signals_cross(const GuestBlock *from, const GuestBlock *to)
{
    const Crossing crossing = crossing_of(from, to);
    if (crossing == CROSSING_INTERRUPTED)
        signals_interrupt(from, to);
    return crossing;
}

/* Before and after rt_sigreturn. The second restores the thread's `last`. */
void signals_note_return(void);
void signals_resume(void);

/* How many blocks of kept code the calling thread has still to go on with. */
uint64_t signals_suspended(void);
