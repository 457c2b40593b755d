/* What is done as each block, or instruction, begins. A block's `data` is its GuestBlock, and an instruction's its
 * CodeAddress. */
#pragma once

#include "capture/plugin/thread.h"

QemuCallback count_block, count_listed_block, sample_block, watch_block;
QemuCallback watch_instruction, watch_trigger;

/* Counts the block in hand, which has come to its system call, and may never go on. */
void count_system_call(void);
